# Held-out requests for drafting.py: model-labelled, and written after tuning.

# Set 1
- say: "The accountant needs the Q3 receipts and I know I'll forget. Give me a nudge on my phone this Thursday at 2:15pm"
  recipe: Reminder
  inputs: {text: ~receipts, channel: phone}
  next: [10-15 14:15]
- say: dead links + notes nothing points to, saturdays 11am
  recipe: Vault health
  next: [10-17 11:00, 10-24 11:00, 10-31 11:00]
- say: "I missed Ines's birthday last year, never again. Every Sunday at 6pm tell me who has one in the next 10 days."
  recipe: Birthdays
  inputs: {days: 10}
  next: [10-18 18:00, 10-25 18:00, 11-01 18:00]
- say: whenever I add a note to Resources, write five quiz questions about it at the bottom so I can test myself
  recipe: none
  "on": note_created
  has: [Resources]
- say: where did my money go last week vs the one before? use Data/bank.csv, tuesdays at 7:15am
  recipe: Spending
  inputs: {table: Data/bank.csv}
  next: [10-13 07:15, 10-20 07:15, 10-27 07:15]
- say: i dump everything in Inbox and never sort it. when somthing new lands there suggest where it should live
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  "on": note_created
- say: "Please have today's page ready by the time I get up: make it at 5:40 each morning and bring along whatever I didn't tick off the day before."
  recipe: Daily note
  next: [10-13 05:40, 10-14 05:40, 10-15 05:40]
- say: tl;dr of the new posts on https://example.org/roasters/rss.xml to my phone, daily 12:30
  recipe: Feed digest
  inputs: {feed: "https://example.org/roasters/rss.xml", channel: phone}
  next: [10-12 12:30, 10-13 12:30, 10-14 12:30]
- say: remind me to descale the espresso machine
  asks: when
  answers: [friday at 3pm]
- say: Which unfinished things in Projects have been gathering dust for 45 days or more? Put them in a note called Neglected, Wednesdays at 10am.
  recipe: Stale projects
  inputs: {projects: Projects, days: 45, note: ~Neglected}
  next: [10-14 10:00, 10-21 10:00, 10-28 10:00]
- say: I talk into a recorder while driving and the m4a files sync to the vault. Can you type each one up as it comes in? Keep the text in a Dictation folder
  recipe: Voice memos
  inputs: {folder: Dictation}
  "on": note_created
- say: "CI status is json at https://example.org/ci/builds.json - look every 15 min and buzz my phone when a branch starts failing"
  recipe: Red builds
  inputs: {address: "https://example.org/ci/builds.json", channel: phone}
  next: [10-12 08:15, 10-12 08:30, 10-12 08:45]
- say: Every Friday at 1pm translate my Packing checklist into Portuguese and save it as a separate note for Tomas
  recipe: none
  next: [10-16 13:00, 10-23 13:00, 10-30 13:00]
  has: [Packing checklist, Portuguese]
- say: "keep a tally of how many days this month i've checked the stretching box in my dailies, update at 10pm every night"
  recipe: Habit
  inputs: {habit: stretching}
  next: [10-12 22:00, 10-13 22:00, 10-14 22:00]
- say: auto-tag stuff as it comes into Clippings, same way I tagged the earlier ones
  recipe: Tag new clippings
  inputs: {clippings: Clippings}
  "on": note_created
- say: "We run a small coffee shop and sales get appended to Data/orders.csv. At 4:30pm Monday to Friday, copy just the ones you haven't seen before into a note named Order log."
  recipe: New rows
  inputs: {table: Data/orders.csv, note: ~Order log}
  next: [10-12 16:30, 10-13 16:30, 10-14 16:30]
- say: surprise me with 5 forgotten notes each day at noon, ones i havent edited in 200 days
  recipe: Three old notes
  inputs: {count: 5, days: 200}
  next: [10-12 12:00, 10-13 12:00, 10-14 12:00]
- say: write a little haiku about coffee in my daily note every day at 9:10am
  recipe: none
  next: [10-12 09:10, 10-13 09:10, 10-14 09:10]
  has: [haiku]
- say: "On the 15th of each month, show me who in People I haven't spoken to in 60 days."
  recipe: Out of touch
  inputs: {people: People, days: 60}
  next: [10-15, 11-15, 12-15]
- say: "Once I've finished editing a note in Meetings, pull out who agreed to do what and offer those as to-dos"
  recipe: Meeting follow-up
  inputs: {meetings: Meetings}
  "on": note_changed
- say: Untitled, Untitled 1, Untitled 2... ugh. suggest proper titles for these on sundays at 8pm
  recipe: Name untitled notes
  next: [10-18 20:00, 10-25 20:00, 11-01 20:00]
- say: give me a short rundown of the new posts from an rss feed every evening at 7
  asks: address
  answers: ["https://example.org/news/feed.xml"]
- say: "Workdays at 6:50am I'd like my day at a glance on my phone: appointments, what's due, and anything I'm behind on."
  recipe: Morning brief
  inputs: {channel: phone}
  next: [10-13 06:50, 10-14 06:50, 10-15 06:50]
- say: list of everything in Resources grouped by tag, in a note called Topics
  recipe: Index by tag
  inputs: {folder: Resources, note: ~Topics}
- say: Any time Stock.md gets edited, message my phone if something in it is down to fewer than 10 bags
  recipe: none
  "on": note_changed
  has: [Stock, phone]
- say: "I kicked off a big export, progress is at https://example.org/api/exports/771. Tell me on my phone once its state says finished, then you can quit checking."
  recipe: Watch until done
  inputs: {address: "https://example.org/api/exports/771", channel: phone, done: finished}
- say: clear finished projects out of Projects and into Archive once they have been done for two weeks
  recipe: Archive
  inputs: {projects: Projects, archive: Archive, days: 14}
- say: "Thursdays at 3pm go through this week's notes that mention courier and answer this: what is holding up our deliveries?"
  recipe: Standing question
  inputs: {question: ~holding up, search: ~courier}
  next: [10-15 15:00, 10-22 15:00, 10-29 15:00]
- say: "On the 1st of every month at 10am, draft a friendly customer newsletter based on the Tasting evenings project. I'll polish it myself."
  recipe: none
  next: [11-01 10:00, 12-01 10:00, 01-01 10:00]
  has: [Tasting evenings, newsletter]
- say: past-due todos from Projects only -> Priorities note, every day 8:20am
  recipe: Task sweep
  inputs: {folder: Projects, note: ~Priorities}
  next: [10-12 08:20, 10-13 08:20, 10-14 08:20]

# Set 2
- say: "Help me look back on the week each Sunday at 4pm: how each project moved, what got stuck, what to tackle next. Send it to my phone too."
  recipe: Weekly review
  inputs: {channel: phone}
  next: [10-18 16:00, 10-25 16:00, 11-01 16:00]
- say: the web clipper keeps leaving out who wrote the article and when. fill that in plus a short summary whenever one is saved to Clippings
  recipe: Describe clippings
  inputs: {clippings: Clippings}
  "on": note_created
- say: bins out, every tuesday 7:45pm, ping my phone
  recipe: Reminder
  inputs: {text: ~bins, channel: phone}
  next: [10-13 19:45, 10-20 19:45, 10-27 19:45]
- say: When I create a note in People, add three icebreaker questions to it that I could ask that person.
  recipe: none
  "on": note_created
  has: [People]
- say: "https://example.org/journal/atom.xml posts way too much. I only care about fermentation and packaging, so save just those articles as separate notes in a folder called To read"
  recipe: Reading list
  inputs: {feed: "https://example.org/journal/atom.xml", interests: ~fermentation, folder: To read}
  has: [packaging]
- say: "Turn Home into my control panel - late tasks, the next seven days, latest edited notes. Refresh daily at 6:15am."
  recipe: Dashboard
  inputs: {note: ~Home}
  next: [10-13 06:15, 10-14 06:15, 10-15 06:15]
- say: new weekly note pls, mondays at 7am
  recipe: Weekly note
  next: [10-19 07:00, 10-26 07:00, 11-02 07:00]
- say: text my phone when one of our CI builds breaks
  asks: address
  answers: ["https://example.org/ci/status.json"]
- say: "I hate walking into calls cold. At 8:40 on weekday mornings, dig up the notes I have for each thing on today's calendar."
  recipe: Meeting prep
  next: [10-12 08:40, 10-13 08:40, 10-14 08:40]
- say: hourly, check https://example.org/api/repos/shop/issues for new bug reports, summarise and categorise them in a note called Bug queue
  recipe: Triage issues
  inputs: {address: "https://example.org/api/repos/shop/issues", note: ~Bug queue}
  next: [10-12 09:00, 10-12 10:00, 10-12 11:00]
- say: "wednesdays at 9:30am read my Waiting on note and draft a polite chaser email for each item, I'll send them myself"
  recipe: none
  next: [10-14 09:30, 10-21 09:30, 10-28 09:30]
  has: [Waiting on]
- say: "For my appraisal I want a record of every task I ticked off, one note per week in a folder called Wins. Fridays 6:30pm."
  recipe: Done this week
  inputs: {folder: Wins}
  next: [10-16 18:30, 10-23 18:30, 10-30 18:30]
- say: action points get stranded in Meetings. when theres a new meeting note, get them over into the project note it links to
  recipe: Carry actions
  inputs: {meetings: Meetings}
  "on": note_created
- say: Could you add up Data/orders.csv by category for me at 5pm each day? No need if the file is the same as last time.
  recipe: Spreadsheet summary
  inputs: {table: Data/orders.csv}
  next: [10-12 17:00, 10-13 17:00, 10-14 17:00]
- say: table of contents for the whole vault, folder by folder, in a note named Contents. rebuild nightly at 11:30pm
  recipe: Index by folder
  inputs: {note: ~Contents}
  next: [10-12 23:30, 10-13 23:30, 10-14 23:30]
- say: proofread the Brewing guide for spelling and grammer every time it changes
  recipe: none
  "on": note_changed
  has: [Brewing guide]
- say: upcoming bdays, 3 days warning, to my phone every morning at 9
  recipe: Birthdays
  inputs: {days: 3, channel: phone}
  next: [10-12 09:00, 10-13 09:00, 10-14 09:00]
- say: "I've been renaming a lot of files and I suspect half my wikilinks go nowhere now. Check for that on the 20th of each month."
  recipe: Vault health
  next: [10-20, 11-20, 12-20]
- say: "Our data migration reports at https://example.org/migrate/status.json. Poll it every 2 minutes; when the field phase is complete, send a single message to my phone."
  recipe: Watch until done
  inputs: {address: "https://example.org/migrate/status.json", channel: phone, status: phase, done: complete}
  next: [10-12 08:02, 10-12 08:04, 10-12 08:06]
- say: "trying to cut back. from my bank csv, compare last week's outgoings per category with the previous week and put it in a note called Money check, every monday 6pm"
  recipe: Spending
  inputs: {table: Data/bank.csv, note: ~Money check}
  next: [10-12 18:00, 10-19 18:00, 10-26 18:00]
- say: Each Saturday at 9am come up with five vegetarian dinners and a shopping list, and put them in a note called Meal plan
  recipe: none
  next: [10-17 09:00, 10-24 09:00, 10-31 09:00]
  has: [vegetarian, Meal plan]
- say: "Anything I've missed the deadline on should show up in today's daily note. Mondays and Thursdays at 10:30am is enough."
  recipe: Task sweep
  inputs: {note: "{{daily_note}}"}
  next: [10-12 10:30, 10-15 10:30, 10-19 10:30]
- say: "Don't let me forget to send Priya the label artwork, I need a reminder for that"
  asks: when
  answers: [tomorrow at 11am]
- say: "im terrible at keeping up with friends. every friday list anyone whose last_contact is over 120 days ago"
  recipe: Out of touch
  inputs: {contacted: last_contact, days: 120}
  next: [10-16, 10-23, 10-30]
- say: "My daily notes have a meditation checkbox. I'd love to see how many days I've managed so far this month, in a note called Progress."
  recipe: Habit
  inputs: {habit: meditation, note: ~Progress}
- say: resurface two old notes from Resources for me to reread, weekends at 9:30am
  recipe: Three old notes
  inputs: {count: 2, folder: Resources}
  next: [10-17 09:30, 10-18 09:30, 10-24 09:30]
- say: "I don't have time to read the trade blog. Boil down what's new at https://example.org/trade/feed.rss on Thursdays at 7:20 in the morning."
  recipe: Feed digest
  inputs: {feed: "https://example.org/trade/feed.rss"}
  next: [10-15 07:20, 10-22 07:20, 10-29 07:20]
- say: "get today's euro to dollar rate from https://example.org/rates/eur.json and add it as one line to my daily note, weekdays 10:05am"
  recipe: none
  next: [10-12 10:05, 10-13 10:05, 10-14 10:05]
  has: ["https://example.org/rates/eur.json"]
- say: flag open projcts nobody has edited in three weeks, tuesdays 2pm
  recipe: Stale projects
  inputs: {days: 21}
  next: [10-13 14:00, 10-20 14:00, 10-27 14:00]
- say: transcribe any audio i drop in the vault
  recipe: Voice memos
  "on": note_created
