# Held-out requests for drafting.py: model-labelled, and written after tuning.
# drafting.yaml describes the keys. It is Monday 10-12 08:00.

- say: Before I get a ticket, remind me tomorrow at 11:45am to pick up the parking permit.
  recipe: Reminder
  inputs: {text: ~parking permit}
  next: 10-13 11:45
- say: send "read the gas meter" to my phone on the 28th of every month at 7pm
  recipe: Reminder
  inputs: {text: ~gas meter, channel: phone}
  next: [10-28 19:00, 11-28 19:00]
- say: What's overdue? I want that list waiting in Monday planning every Sunday at 8:30pm.
  recipe: Task sweep
  inputs: {note: ~Monday planning}
  next: [10-18 20:30, 10-25 20:30]
- say: I work weekends, so brief me on the day ahead on Saturdays and Sundays at 8:20am.
  recipe: Morning brief
  next: [10-17 08:20, 10-18 08:20, 10-24 08:20]
- say: can i get a look back at the week, project by project, sent to my phone fridays at 3:15pm
  recipe: Weekly review
  inputs: {channel: phone}
  next: [10-16 15:15, 10-23 15:15]
- say: Run a health check on my vault on the 3rd of each month at 7am.
  recipe: Vault health
  next: [11-03 07:00, 12-03 07:00]
- say: Scans and PDFs keep piling up in Inbox. As they come in, propose where to move them.
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  on: note_created
- say: Before our Tuesday catch-up I need a table of open projects nobody has worked on for 10 days, so Tuesdays at 8:45am.
  recipe: Stale projects
  inputs: {projects: Projects, days: 10}
  next: [10-13 08:45, 10-20 08:45]
- say: I only care about ceramics and glazes, so save those stories from https://example.org/craft/feed.rss as notes at 9pm daily
  recipe: Reading list
  inputs: {feed: "https://example.org/craft/feed.rss", interests: ~ceramics}
  next: [10-12 21:00, 10-13 21:00]
- say: catch me up on the headlines from https://example.org/local/atom over lunch, weekdays 12:30pm
  recipe: Feed digest
  inputs: {feed: "https://example.org/local/atom"}
  next: [10-12 12:30, 10-13 12:30]
- say: Anyone got a birthday in the next 3 days? Check daily at 7:40.
  recipe: Birthdays
  inputs: {days: 3}
  next: [10-13 07:40, 10-14 07:40]
- say: I'm tired of copying unchecked tasks into a fresh daily note by hand, do it for me at 6:20 each morning
  recipe: Daily note
  next: [10-13 06:20, 10-14 06:20]
- say: Show me the people I've lost touch with, meaning no contact for 180 days, on Saturdays at 2pm.
  recipe: Out of touch
  inputs: {days: 180}
  next: [10-17 14:00, 10-24 14:00]
- say: Wednesdays at 6pm, update Household costs with what I spent last week in each category, going by bank.csv.
  recipe: Spending
  inputs: {table: Data/bank.csv, note: ~Household costs}
  next: [10-14 18:00, 10-21 18:00]
- say: My goal is 20 days of reading this month, so keep score from my daily notes in Book challenge.
  recipe: Habit
  inputs: {habit: reading, note: ~Book challenge}
- say: finished projects can go to Cold storage 60 days after completion, check fridays at 10pm
  recipe: Archive
  inputs: {projects: Projects, days: 60, archive: Cold storage}
  next: [10-16 22:00, 10-23 22:00]
- say: Dig up six notes I haven't edited in 200 days and link them in Rediscover, Sundays at 9:30am.
  recipe: Three old notes
  inputs: {count: 6, days: 200, note: ~Rediscover}
  next: [10-18 09:30, 10-25 09:30]
- say: I can never decide which tags to use, so pick them for me whenever there's a new web clipping.
  recipe: Tag new clippings
  inputs: {clippings: Clippings}
  on: note_created
- say: set up a dashboard called Start here and refresh it every 3 hours
  recipe: Dashboard
  inputs: {note: ~Start here}
- say: For each event in today's calendar, find the related notes so I walk in prepared, weekdays at 8:25am.
  recipe: Meeting prep
  next: [10-12 08:25, 10-13 08:25]
- say: My week starts on Sunday, so create the weekly note from its template then, at 7am.
  recipe: Weekly note
  next: [10-18 07:00, 10-25 07:00]
- say: We only noticed yesterday's failed build hours later. Watch https://example.org/pipelines/latest and notify my phone next time one breaks.
  recipe: Red builds
  inputs: {address: "https://example.org/pipelines/latest", channel: phone}
- say: convert my voice memos to text and keep them under Ideas
  recipe: Voice memos
  inputs: {folder: Ideas}
- say: 'I have one recurring question for my notes, Mondays at 5pm: "What did customers complain about this week?"'
  recipe: Standing question
  inputs: {question: ~complain}
  next: [10-12 17:00, 10-19 17:00]
- say: Write a short bedtime story about a hedgehog every day at 6:50pm.
  recipe: none
  next: [10-12 18:50, 10-13 18:50]
  has: [bedtime story, hedgehog]
- say: mondays at 3:30pm, suggest a flapjack or cake to pair with one of the teas in [[Brewing guide]]
  recipe: none
  next: [10-12 15:30, 10-19 15:30]
  has: [Brewing guide, cake]
- say: Each time [[Cold brew recipe]] is edited, work out the quantities for a ten litre batch.
  recipe: none
  on: note_changed
  has: [Cold brew recipe, batch]
- say: Look at my open tasks on Wednesdays at 1:15pm and tell me which ones I could delegate.
  recipe: none
  next: [10-14 13:15, 10-21 13:15]
  has: [delegate, list_tasks]
- say: I need a funny slogan for the pavement chalkboard, Fridays at 7:45am
  recipe: none
  next: [10-16 07:45, 10-23 07:45]
  has: [slogan, chalkboard]
- say: Come up with some icebreaker games for the team.
  asks: when
