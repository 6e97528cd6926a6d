# Requests for tuning the drafts. A file of held-out requests has the same keys:
#   say      The request.
#   recipe   The right recipe, a list of right ones, or `none` for a job of its own.
#   inputs   Values that the recipe's inputs must have. `~word` asks only that one contains it.
#   next     The first fire times, each "MM-DD HH:MM" or just its start. It is Monday 10-12 08:00.
#   on       The event that must start it: note_created or note_changed.
#   has      Texts that must be in the job's JSON, in any case.
#   asks     In place of `recipe`: it must ask a question that has this word.
#   answers  The replies to any questions, in order.
# The vault is the sample vault, with MORE_FILES of drafting.py, the channel "phone", and the
# web host example.org. `vault-runner recipes show NAME` lists a recipe's inputs.

- say: every weekday at 9:00, collect new orders from the spreadsheet and send me a summary
  recipe: New rows
  inputs: {table: Data/orders.csv, channel: phone}
  next: [10-12 09:00, 10-13 09:00]
- say: remind me in two days to renew the domain
  recipe: Reminder
  inputs: {text: ~domain}
  next: 10-14 08:00
- say: every day at 7:30am list my overdue tasks in my daily note
  recipe: Task sweep
  inputs: {note: "{{daily_note}}"}
  next: [10-13 07:30, 10-14 07:30]
- say: on sunday evenings tell me how my week went
  recipe: Weekly review
  next: [10-18 17:00, 10-25 17:00]
- say: on the 1st of every month at 9am, find links that point nowhere
  recipe: Vault health
  next: [11-01 09:00, 12-01 09:00]
- say: whenever something lands in Inbox, work out where it belongs
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  on: note_created
- say: each monday, list the projects I haven't touched in two weeks in a note called Neglected
  recipe: Stale projects
  inputs: {days: 14, note: Neglected, projects: Projects}
  next: [10-12 09:00, 10-19 09:00]
- say: keep only the posts about green tea and packaging from https://example.org/feed.xml
  recipe: Reading list
  inputs: {feed: "https://example.org/feed.xml", interests: ~tea}
- say: ping my phone when the build at https://example.org/api/builds fails
  recipe: Red builds
  inputs: {address: "https://example.org/api/builds", channel: phone}
- say: summarise a news feed for me every evening
  recipe: Feed digest
  answers: https://example.org/news.xml
  inputs: {feed: "https://example.org/news.xml"}
  next: 10-12 18:00
- say: check [[Waiting on]] every ten minutes, tell me when it is empty, then stop
  recipe: none
  next: [10-12 08:10, 10-12 08:20]
  has: ["[[Waiting on]]", goal]
- say: every friday at 4pm write a haiku about my open tasks
  recipe: none
  next: 10-16 16:00
  has: [haiku, list_tasks]
- say: every hour, use /triage-inbox on the inbox, and never report the same thing twice
  recipe: none
  next: [10-12 09:00, 10-12 10:00]
  has: [/triage-inbox, thread]
- say: send me the thing regularly
  asks: when
