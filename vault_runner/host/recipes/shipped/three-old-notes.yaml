name: Three old notes
description: A few notes a day that you have not touched for a long time, with no repeats.
does: show a few random old notes to rediscover
inputs:
  count: {type: number, label: How many, default: 3}
  days: {type: days, label: Days untouched, default: 365}
  folder: {type: folder, label: Only notes in, optional: true}
  note: {type: note, label: Note to write in, default: "{{daily_note}}", new: true}
  when: {type: time, label: When, default: every day at 07:00}
suggest: {rank: 50, say: "{count} {note has|notes have} not been touched for ${days} days"}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      arguments: {folder: "${folder}"}
      where: ["file.mtime < -${days}d"]
      sort: [random]
      new: true
      limit: ${count}
      as: old
      template: '{{old if old else "No further note has been untouched for ${days} days."}}'
  output: {note: "${note}", heading: From the archive, mode: append}
requests:
  - show me a few random old notes
  - resurface something I wrote long ago
  - pick forgotten notes for me to reread
  - a blast from the past out of my vault
  - help me rediscover notes that I have not looked at in a year
  - serve up some older notes to revisit
  - Resurface 5 random notes i havent opened in ages
  - Surprise me with 2 forgotten notes from Resources
  - Dig up six notes I haven't edited in 200 days and link them in Rediscover
  - For revision, resurface five notes a day from Resources that I haven't touched
  - Surprise me with two long-forgotten notes, in Memory lane
  - a blast from the past, a different one each time
  - surface notes I forgot I wrote
  - "serendipity: resurface something random from long ago"
  - one dusty note from a folder, never the same one twice
