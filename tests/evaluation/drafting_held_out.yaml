# Held-out requests, written after tuning without sight of the source or the recipe files.
# Model-labelled. The keys and the vault are described in drafting.yaml. Do not tune on these.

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
