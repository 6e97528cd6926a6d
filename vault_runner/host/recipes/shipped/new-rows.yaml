name: New rows
description: Adds the new rows of a growing CSV or Excel table to a note, each once, however the table is sorted.
does: collect the new rows of a spreadsheet, such as new orders
words: csv xlsx excel sheet table entries lines added copy responses signups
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
