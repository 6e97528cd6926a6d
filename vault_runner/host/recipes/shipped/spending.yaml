name: Spending
description: Last week's spending by category, beside the week before, with the difference.
does: compare last week's spending by category with the week before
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
requests:
  - compare last week's spending by category with the week before
  - how much money did I spend, and on what
  - break down my expenses from the bank statement
  - a weekly budget report from my transactions
  - are my outgoings up or down on the previous week
  - total my costs per category
  - Where did the money go last week? Break bank.csv down by category against the week before
  - Am i spending more than i did the week before, and on what? use the bank export and write it to Budget
  - Update Household costs with what I spent last week in each category, going by bank.csv
  - Where did my pension go last week compared with the week before? Use Data/bank.csv and write it in Budget
  - Expenses per category from bank.csv vs the previous week, into Money
  - where did my money go last week against the one before
  - a week-on-week comparison of expenses per category
