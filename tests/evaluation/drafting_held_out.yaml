# Held-out requests for the drafts. They are model-labelled, and were written after tuning.
# drafting.yaml describes the keys, the vault and the clock.

- say: Bins go out Wednesday nights. Tell me to put them out at 8pm every Wednesday, on my phone.
  recipe: Reminder
  inputs: {text: ~bin, channel: phone}
  next: [10-14 20:00, 10-21 20:00]
- say: don't let me forget to descale the urn
  answers: tomorrow at 3pm
  recipe: Reminder
  inputs: {text: ~descale}
  next: 10-13 15:00
- say: Please compile all tasks under Projects that are past their deadline into the note Late work, on Mondays and Thursdays at 14:00.
  recipe: Task sweep
  inputs: {folder: Projects, note: ~Late work}
  next: [10-12 14:00, 10-15 14:00, 10-19 14:00]
- say: list every note in the vault, folder by folder, in a note called Contents. refresh it at 2am every day
  recipe: Index by folder
  inputs: {note: ~Contents}
  next: [10-13 02:00, 10-14 02:00]
- say: The till appends a line to Data/orders.csv for each sale. Every 30 minutes, copy the lines I haven't seen yet into Sales log.
  recipe: New rows
  inputs: {table: Data/orders.csv, note: ~Sales log}
  next: [10-12 08:30, 10-12 09:00]
- say: weekly retro pls - wins, what's stuck, what's up next for each project. saturdays at 9
  answers: saturdays at 9am
  recipe: Weekly review
  next: [10-17 09:00, 10-24 09:00]
- say: I renamed a load of notes over the summer and I suspect half my wikilinks are dead now. Can you audit that on Thursdays at 19:00?
  recipe: Vault health
  next: [10-15 19:00, 10-22 19:00]
- say: i just dump everything in Inbox and never sort it lol. suggest a folder for each new one
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  on: note_created
- say: Which unfinished projects have gone quiet? Anything with no edits for 21 days counts. Report on the 5th of each month at 10am.
  recipe: Stale projects
  inputs: {days: 21, projects: Projects}
  next: [11-05 10:00, 12-05 10:00]
- say: I'm studying fermentation and soil health. Anything relevant in https://example.org/journal/atom.xml should get its own note in Resources, the rest can be ignored.
  recipe: Reading list
  inputs: {feed: "https://example.org/journal/atom.xml", interests: ~fermentation, folder: Resources}
- say: CI status lives at https://example.org/ci/runs.json. Check every 15 min, alert on phone if a branch goes red
  recipe: Red builds
  inputs: {address: "https://example.org/ci/runs.json", channel: phone}
  next: [10-12 08:15, 10-12 08:30]
- say: No time to read the council's announcements (https://example.org/council/rss). Just send the gist to my phone on Fridays at noon.
  recipe: Feed digest
  inputs: {feed: "https://example.org/council/rss", channel: phone}
  next: [10-16 12:00, 10-23 12:00]
- say: cards take a while to post, so on sundays at 6pm show who has a birthday within three weeks
  recipe: Birthdays
  inputs: {days: 21}
  next: [10-18 18:00, 10-25 18:00]
- say: new daily note, weekdays only, 5:15am
  recipe: Daily note
  next: [10-13 05:15, 10-14 05:15, 10-15 05:15]
- say: I would like to be better at maintaining relationships. Each Friday at 10:30 in the morning, kindly list everyone in People whose last contact was more than 120 days ago.
  recipe: Out of touch
  inputs: {days: 120, people: People}
  next: [10-16 10:30, 10-23 10:30]
- say: am i spending more than i did the week before, and on what? use the bank export and write it to Budget every monday at 7pm
  recipe: Spending
  inputs: {table: Data/bank.csv, note: ~Budget}
  next: [10-12 19:00, 10-19 19:00]
- say: "There's a reading field in my dailies. Keep a monthly tally of how often it's true, updated at 22:30 each night."
  recipe: Habit
  inputs: {habit: reading}
  next: [10-12 22:30, 10-13 22:30]
- say: Projects is cluttered with things we wrapped up long ago. Sundays at 4pm, clear out the ones completed over 90 days back into Attic, by year.
  recipe: Archive
  inputs: {projects: Projects, days: 90, archive: Attic}
  next: [10-18 16:00, 10-25 16:00]
- say: surprise me with 2 forgotten notes from Resources every evening at 8
  recipe: Three old notes
  inputs: {count: 2, folder: Resources}
  next: [10-12 20:00, 10-13 20:00]
- say: New articles in Clippings should be given the same tags as the similar ones I have already done myself.
  recipe: Tag new clippings
  inputs: {clippings: Clippings}
  on: note_created
- say: we agree on who does what and then it's buried in the minutes. when i'm done typing in Meetings, add those as checkboxes in that same note
  recipe: Meeting follow-up
  inputs: {meetings: Meetings}
- say: what's on my plate today? write it in my daily note at 7:10 each morning, calendar and deadlines included
  recipe: Morning brief
  inputs: {note: "{{daily_note}}"}
  next: [10-13 07:10, 10-14 07:10]
- say: The video render reports its state at https://example.org/render/42. Look every 20 minutes. I want one message on my phone when it's done, and no more checks after that.
  recipe: Watch until done
  inputs: {address: "https://example.org/render/42", channel: phone}
  next: [10-12 08:20, 10-12 08:40]
- say: transcribe new recordings, transcripts go in Dictation
  recipe: Voice memos
  inputs: {folder: Dictation}
- say: Every Tuesday at 17:45, proofread [[Spring catalogue]] and list the spelling and grammar mistakes.
  recipe: none
  next: [10-13 17:45, 10-20 17:45]
  has: [Spring catalogue, grammar]
- say: gimme 5 vegetarian dinner ideas + a shopping list, sundays 11am
  recipe: none
  next: [10-18 11:00, 10-25 11:00]
  has: [vegetarian, shopping list]
- say: Any time [[Stock]] changes, draft a polite email to our supplier reordering whatever is running low.
  recipe: none
  on: note_changed
  has: [Stock, supplier]
- say: teach me one japanese word with an example sentence, every day at 7:20
  answers: every day at 7:20pm
  recipe: none
  next: [10-12 19:20, 10-13 19:20]
  has: [japanese]
- say: On the 20th of every month at 14:30, read [[Tasting evenings]] and estimate how many seats we must sell to break even.
  recipe: none
  next: [10-20 14:30, 11-20 14:30]
  has: [Tasting evenings, break even]
- say: could you turn [[Cold brew recipe]] into a short script for a video
  asks: when
