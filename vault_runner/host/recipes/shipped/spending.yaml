name: Spending
description: Last week's spending by category, beside the week before, with the difference.
does: compare last week's spending by category with the week before
words: spent expenses money budget bank costs transactions
inputs:
  table: {type: file, label: Table, like: [bank, spending, expense, transaction, budget, cost]}
  date: {type: column, label: Date column, like: [date, datum, day, booked]}
  category: {type: column, label: Category column, like: [category, kategorie, type, payee, merchant]}
  amount: {type: column, label: Amount column, like: [amount, betrag, total, cost, price, debit]}
  note: {type: note, label: Note to write in, default: Spending, new: true}
  when: {type: time, label: When, default: mondays at 08:00}
suggest:
  rank: 45
  say: "{count} {payment|payments} in ${table} last week"
  step: {tool: read_table, arguments: {path: "${table}"}, where: ["${date} in last week"]}
job:
  schedule: ${when}
  steps:
    - tool: read_table
      arguments: {path: "${table}"}
      where: [{any: ["${date} in last week", "${date} in 2 weeks ago"]}]
      groupBy: ["${category}"]
      as: spent
      template: |
        | Category | Last week | Before | Difference |
        | --- | --- | --- | --- |
        {% for each in spent %}
        {% set last = each.rows|where("${date} in last week")|total("${amount}") %}
        {% set before = each.rows|where("${date} in 2 weeks ago")|total("${amount}") %}
        | {{each.group}} | {{last}} | {{before}} | {{last - before}} |
        {% endfor %}
  output: {note: "${note}", heading: Last week}
