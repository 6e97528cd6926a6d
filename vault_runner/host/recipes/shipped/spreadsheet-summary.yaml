name: Spreadsheet summary
description: The totals of a CSV or Excel table, by its main category, whenever it has changed.
does: add up the totals of a spreadsheet
needs: [tables]
inputs:
  table: {type: file, label: Table, default: "**/*.{csv,xlsx}", hint: "A file, or a pattern such as Data/*.csv."}
  when: {type: time, label: When, default: weekdays at 09:00}
job:
  schedule: ${when}
  watch: ["${table}"]
  forEach: true
  steps:
    - {tool: read_table, arguments: {path: "{{note}}", summary: true}}
  changes: none
requests:
  - add up the totals of a spreadsheet
  - summarise the csv
  - give me the key figures of the sales table
  - sum the columns in my excel sheet
  - an overview of the numbers in the sheet when it changes
  - Totals from orders.csv whenever the file has changed
  - Check Data/orders.csv give me the totals if it has changed
  - if the sheet is different from last time, add it all up with subtotals
  - sum up the csv when it changes
  - headline totals of the workbook
