name: New rows
description: Adds the new rows of a growing CSV or Excel table to a note, each once, however the table is sorted.
does: collect the new rows of a spreadsheet, such as new orders
inputs:
  table: {type: file, label: Table, like: [order, response, log]}
  key: {type: column, label: The column that identifies a row, hint: Blank for the whole row., optional: true, like: [id], find: key}
  note: {type: note, label: Note to write in, default: New rows, new: true}
  when: {type: time, label: When, default: weekdays at 09:00}
  channel: {type: channel, label: Also send them to, optional: true}
suggest: {rank: 55, say: "{count} {row|rows} in ${table}"}
job:
  schedule: ${when}
  steps:
    - {tool: read_table, arguments: {path: "${table}"}, key: ["${key}"], new: true}
  output: {note: "${note}", heading: "{{date}}", mode: append}
  quiet: true
  notify: {channels: ["${channel}"]}
requests:
  - collect the new rows of a spreadsheet
  - tell me about new orders in the sheet
  - append the entries added to the csv since last time to a note
  - copy fresh sign-ups from the table, each only once
  - which lines are new in the excel file
  - log each new form response
  - Collect new orders from the spreadsheet and send me a summary
  - The till appends a line to Data/orders.csv for each sale., copy the lines I haven't seen yet into Sales log
  - Append any lines of Data/orders.csv that I haven't seen yet to Order log
  - Let me know on my phone when bank.csv gains new entries, and add them to Ledger
  - copy the entries I have not seen yet from the sheet, no duplicates
  - fresh lines in the spreadsheet to my phone
  - import the latest form responses
  - when the spreadsheet has lines that were not there before, write them in a note
