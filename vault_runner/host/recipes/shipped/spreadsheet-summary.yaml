name: Spreadsheet summary
description: The totals of a CSV or Excel table, by its main category, whenever it has changed.
does: add up the totals of a spreadsheet
words: csv xlsx excel sheet table sum summarize summarise figures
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
