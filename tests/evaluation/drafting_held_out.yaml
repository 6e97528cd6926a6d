# Held-out requests for drafting.py: model-labelled, and written after tuning.
# drafting.yaml describes the keys. It is Monday 10-12 08:00.

- say: Remind me on Friday at 9:30am to pay the VAT bill.
  recipe: Reminder
  inputs: {text: ~VAT}
  next: 10-16 09:30
- say: buzz my phone at 5:50pm on weekdays so i remember to lock the back door
  recipe: Reminder
  inputs: {text: ~back door, channel: phone}
  next: [10-12 17:50, 10-13 17:50]
- say: Gather up the to-dos I've missed the due date on and put them in Catch up, every Wednesday at 8:15am.
  recipe: Task sweep
  inputs: {note: ~Catch up}
  next: [10-14 08:15, 10-21 08:15]
- say: morning briefing to my phone, 7am monday to friday
  recipe: Morning brief
  inputs: {channel: phone}
  next: [10-13 07:00, 10-14 07:00, 10-15 07:00]
- say: I finish on Thursdays, so do my end-of-week review then, at 4:30pm, and save it in Retrospective.
  recipe: Weekly review
  inputs: {note: ~Retrospective}
  next: [10-15 16:30, 10-22 16:30]
- say: Tell me which notes nothing links to and which links are broken, every Friday at 1pm.
  recipe: Vault health
  next: [10-16 13:00, 10-23 13:00]
- say: help me get to inbox zero by filing each note that arrives there into the right folder
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  on: note_created
- say: flag projects that have been sitting idle for six weeks, wednesdays 10am
  recipe: Stale projects
  inputs: {projects: Projects, days: 42}
  next: [10-14 10:00, 10-21 10:00]
- say: Build me a reading list from https://example.org/retail/feed with just the articles on pricing or window displays.
  recipe: Reading list
  inputs: {feed: "https://example.org/retail/feed", interests: ~window display}
- say: What's new on https://example.org/markets/rss.xml? I'd like a short recap every Saturday at 8am.
  recipe: Feed digest
  inputs: {feed: "https://example.org/markets/rss.xml"}
  next: [10-17 08:00, 10-24 08:00]
- say: Every Thursday at 9am, check my contacts for birthdays coming up in the next fortnight.
  recipe: Birthdays
  inputs: {days: 14}
  next: [10-15 09:00, 10-22 09:00]
- say: Have my daily note ready at 4:45am with yesterday's open tasks carried forward.
  recipe: Daily note
  next: [10-13 04:45, 10-14 04:45]
- say: on the 10th of the month at 6pm, list friends I should reconnect with because it's been over 75 days since we were in touch
  recipe: Out of touch
  inputs: {days: 75}
  next: [11-10 18:00, 12-10 18:00]
- say: weekly expense report by category from Data/bank.csv, mondays at 10:15am
  recipe: Spending
  inputs: {table: Data/bank.csv}
  next: [10-12 10:15, 10-19 10:15]
- say: Track my exercise habit from the daily notes and update the month's count in Health at 9:30pm.
  recipe: Habit
  inputs: {habit: exercise, note: ~Health}
  next: [10-12 21:30, 10-13 21:30]
- say: archive completed projects after two weeks
  recipe: Archive
  inputs: {projects: Projects, days: 14}
- say: I never reread anything I write. Put four old notes in front of me each day at 8:40am.
  recipe: Three old notes
  inputs: {count: 4}
  next: [10-12 08:40, 10-13 08:40]
- say: When I clip a page, add a summary and who wrote it to its properties.
  recipe: Describe clippings
  inputs: {clippings: Clippings}
  on: note_created
- say: Turn the next steps in each new meeting note into tasks for me.
  recipe: [Meeting follow-up, Carry actions]
  inputs: {meetings: Meetings}
- say: I've got Untitled 1, Untitled 2 and so on all over the place, rename them by what's in them on Sundays at 3pm
  recipe: Name untitled notes
  next: [10-18 15:00, 10-25 15:00]
- say: At 6:30pm every day, append any orders that were added to orders.csv to my Order book note.
  recipe: New rows
  inputs: {table: Data/orders.csv, note: ~Order book}
  next: [10-12 18:30, 10-13 18:30]
- say: triage the github issues from https://example.org/repos/shop/issues into Support queue every 2 hours
  recipe: Triage issues
  inputs: {address: "https://example.org/repos/shop/issues", note: ~Support queue}
  next: [10-12 10:00, 10-12 12:00]
- say: Keep an eye on the backup at https://example.org/api/backup/status and let me know on my phone when it completes.
  recipe: Watch until done
  inputs: {address: "https://example.org/api/backup/status", channel: phone}
- say: maintain an index of my Projects folder sorted under tags, in a note named Project map
  recipe: Index by tag
  inputs: {folder: Projects, note: ~Project map}
- say: Give me a journaling prompt about gratitude every night at 9:45pm.
  recipe: none
  next: [10-12 21:45, 10-13 21:45]
  has: [gratitude]
- say: Each Thursday at 2pm, read [[Web shop move]] and list the three biggest risks in the plan.
  recipe: none
  next: [10-15 14:00, 10-22 14:00]
  has: [Web shop move, risks]
- say: when I change [[Packing checklist]], rewrite it in simpler words for the temps
  recipe: none
  on: note_changed
  has: [Packing checklist, simpler]
- say: Suggest a 20 minute workout that needs no equipment, Tuesdays and Saturdays at 6:30am.
  recipe: none
  next: [10-13 06:30, 10-17 06:30, 10-20 06:30]
  has: [workout, equipment]
- say: on the 25th of each month at 11am draft a customer newsletter based on the notes in Projects
  recipe: none
  next: [10-25 11:00, 11-25 11:00]
  has: [newsletter, Projects]
- say: remind me to book the van for the Christmas market
  asks: when
