name: Habit
description: Counts the days of this month on which a checkbox in your daily notes is ticked.
does: count the days on which a habit was done, from daily notes
words: track streak often many times exercise workout meditated tally
inputs:
  habit: {type: property, label: The habit's property, hint: "A checkbox, or a field such as `exercise:: true`.", like: [exercise, workout, meditation], find: boxes}
  note: {type: note, label: Note to write in, default: Habits, new: true}
  when: {type: time, label: When, default: every day at 21:00}
suggest: {rank: 42, say: "${habit} is ticked on {count} {day|days} this month"}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      where: ["${habit} = true", file.day in this month]
      as: days
      template: "${habit}: {{days.count}} of {{date|date('D')}} days."
  output: {note: "${note}", heading: "{{date|date('MMMM YYYY')}}"}
