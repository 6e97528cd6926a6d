name: Habit
description: Counts the days of this month on which a checkbox in your daily notes is ticked.
does: count the days on which a habit was done, from daily notes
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
requests:
  - count the days on which I meditated this month
  - track my workout habit from the checkbox in my daily notes
  - how often did I go running
  - keep a tally of the days I practised
  - show my streak and progress for the month
  - how many times have I ticked the box in my journal
  - Count how many days this month i ticked exercise, put it in Fitness
  - There's a reading field in my dailies. Keep a monthly tally of how often it's true, updated
  - My goal is 20 days of reading this month, so keep score from my daily notes in Book challenge
  - How many days this month did I tick exercise? Put the tally in Fitness
  - Count the days I did my reading this month from the checkbox in my dailies, keep it in Streaks
  - how many days have I managed my checkbox this month
  - keep a score of how often I ticked the box
  - track my habit, and recount
  - count of the ticked checkbox in my dailies
