name: Three old notes
description: A few notes a day that you have not touched for a long time, with no repeats.
does: show a few random old notes to rediscover
words: resurface revisit reread forgotten past serendipity pick surprise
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
