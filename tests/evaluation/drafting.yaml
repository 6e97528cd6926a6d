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
- say: nudge me thursday at 2pm to call the courier
  recipe: Reminder
  inputs: {text: ~courier}
  next: 10-15 14:00
- say: "I keep forgetting people's birthdays, it's embarrassing. Could you give me a heads-up on my phone about any in the next 10 days?"
  recipe: Birthdays
  inputs: {days: 10, channel: phone}
- say: make today's note from my template at 6 every morning and bring over whatever I didn't finish
  recipe: Daily note
  next: [10-13 06:00, 10-14 06:00]
- say: who haven't i spoken to in 60 days
  recipe: Out of touch
  inputs: {days: 60, people: People}
- say: Where did the money go last week? Break bank.csv down by category against the week before, Tuesdays at 8:30.
  recipe: Spending
  inputs: {table: Data/bank.csv}
  next: [10-13 08:30, 10-20 08:30]
- say: count how many days this month i ticked exercise, put it in Fitness
  recipe: Habit
  inputs: {habit: exercise, note: ~Fitness}
- say: Once a project has been finished for 45 days, move it to the archive.
  recipe: Archive
  inputs: {days: 45, projects: Projects}
- say: resurface 5 random notes i havent opened in ages, daily at noon
  recipe: Three old notes
  inputs: {count: 5}
  next: [10-12 12:00, 10-13 12:00]
- say: auto-tag stuff I save to Clippings
  recipe: Tag new clippings
  inputs: {clippings: Clippings}
  on: note_created
- say: My web clipper often leaves out the author and the date. When an article comes in, fill those in and add a one-line summary.
  recipe: Describe clippings
  inputs: {clippings: Clippings}
  on: note_created
- say: after a meeting, pull the to-dos out of my notes and turn them into tasks
  recipe: [Meeting follow-up, Carry actions]
  inputs: {meetings: Meetings}
- say: Action items from meetings should end up in the note of the project that the meeting links to.
  recipe: Carry actions
  inputs: {meetings: Meetings}
- say: give all those Untitled notes proper titles, nightly at 11
  recipe: Name untitled notes
  next: [10-12 23:00, 10-13 23:00]
- say: chek for brokn links and orphans saturdays 10am
  recipe: Vault health
  next: [10-17 10:00, 10-24 10:00]
- say: "Before I open the shop I'd like a rundown of the day on my phone: appointments, what's due, what's late. Weekdays, 6:45."
  answers: weekdays at 6:45am
  recipe: Morning brief
  inputs: {channel: phone}
  next: [10-13 06:45, 10-14 06:45]
- say: keep an overview in Home with late tasks, the week ahead and recently edited notes
  recipe: Dashboard
  inputs: {note: ~Home}
- say: a table of contents for Resources, grouped by tag
  recipe: Index by tag
  inputs: {folder: Resources}
- say: fridays 5:30pm log everything I ticked off this week, per project
  recipe: [Done this week, Weekly review]
  next: [10-16 17:30, 10-23 17:30]
- say: tl;dr of https://example.org/tea-trade.rss each day at 13:00
  recipe: Feed digest
  inputs: {feed: "https://example.org/tea-trade.rss"}
  next: [10-12 13:00, 10-13 13:00]
- say: Go through new tickets at https://example.org/api/issues and label each as a bug, a request or a question.
  recipe: Triage issues
  inputs: {address: "https://example.org/api/issues"}
- say: big import is running, poll https://example.org/api/import and text my phone once it's finished
  recipe: Watch until done
  inputs: {address: "https://example.org/api/import", channel: phone}
- say: "Every Wednesday at 15:00, answer this from the week's notes, with quotes: what is going wrong with shipping?"
  recipe: Standing question
  inputs: {question: ~shipping}
  next: [10-14 15:00, 10-21 15:00]
- say: i ramble into my phone on walks and drop the audio in Inbox. can you type those up as notes
  recipe: Voice memos
  inputs: {folder: Inbox}
- say: totals from orders.csv whenever the file has changed
  recipe: Spreadsheet summary
  inputs: {table: Data/orders.csv}
- say: Translate [[Brewing guide]] into Portuguese on the 15th of each month at 10:00.
  recipe: none
  next: [10-15 10:00, 11-15 10:00]
  has: [Brewing guide, Portuguese]
- say: tuesdays at 11 draft an instagram caption about something we have in [[Stock]]
  answers: tuesdays at 11am
  recipe: none
  next: [10-13 11:00, 10-20 11:00]
  has: [instagram, Stock]
- say: whenever I edit Priorities, play devil's advocate and argue against my top one
  recipe: none
  on: note_changed
  has: [Priorities]
- say: Please invent a new tea blend for me, with a name and ingredients, every Saturday at 9:15.
  recipe: none
  next: [10-17 09:15, 10-24 09:15]
  has: [blend]
- say: 3 quiz questions on the packing checklist for our new hire, weekdays 4pm
  recipe: none
  next: [10-12 16:00, 10-13 16:00]
  has: [quiz, packing checklist]
- say: follow my favourite blog's feed and save the posts about oolong
  asks: feed
