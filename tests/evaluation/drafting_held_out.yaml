# Held-out requests for drafting.py: model-labelled, and written after tuning.

- say: My Projects folder is full of stuff we wrapped up ages ago. Once something has been completed for 60 days, move it out to Attic. Saturdays at 7am is fine.
  recipe: Archive
  inputs: {projects: Projects, days: 60, archive: Attic}
  next: [10-17 07:00, 10-24 07:00]
- say: forgot priya's bday AGAIN. sunday evenings at 6 ping my phone with anyone who has one in the next two weeks
  recipe: Birthdays
  inputs: {days: 14, channel: phone}
  next: [10-18 18:00, 10-25 18:00]
- say: I start at the roastery early, so have today's page ready by itself at 5:15 Monday to Saturday, with whatever I didn't tick off last time brought along
  recipe: Daily note
  next: [10-13 05:15, 10-14 05:15, 10-15 05:15]
- say: articles i save with the web clipper half the time have no author or date and never a summary, can you fill in the blanks as they come in
  recipe: Describe clippings
  "on": note_created
- say: Thursdays 16:45, log everything I checked off that week. One note per week, keep them in a folder called Wins.
  recipe: Done this week
  inputs: {folder: Wins}
  next: [10-15 16:45, 10-22 16:45]
- say: tl;dr of whats new on https://example.org/coffee-trade/rss.xml to my phone, noon daily
  recipe: Feed digest
  inputs: {feed: "https://example.org/coffee-trade/rss.xml", channel: phone}
  next: [10-12 12:00, 10-13 12:00]
- say: My physio wants to know how often I actually stretch. There's a checkbox property called stretching in my dailies. Could you keep this month's tally in a note named Physio log, updated at 10 every night?
  recipe: Habit
  inputs: {habit: stretching, note: ~Physio log}
  next: [10-12 22:00, 10-13 22:00]
- say: whenever i dump something in Inbox work out wich folder it belongs in
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  "on": note_created
- say: I'd like a contents page for Resources, grouped by tag. Call it Resource map and rebuild it on Wednesdays.
  recipe: Index by tag
  inputs: {folder: Resources, note: ~Resource map}
  next: ["10-14", "10-21"]
- say: My notes in Meetings are a wall of text and the who-does-what gets lost. When I've finished editing one, pull the to-dos out as proper checkboxes in that same note.
  recipe: Meeting follow-up
  inputs: {meetings: Meetings}
  "on": note_changed
- say: "6:50 on workdays: what does my day look like? appointments, deadlines, anything I'm behind on. text it to my phone so I can read it on the tram"
  recipe: Morning brief
  inputs: {channel: phone}
  next: [10-13 06:50, 10-14 06:50, 10-15 06:50]
- say: i keep ending up with Untitled, Untitled 1, Untitled 2... suggest real titles for those pls
  recipe: Name untitled notes
- say: Tomas keeps appending to orders.csv. At 10:30 and 15:30 each day copy the ones I haven't seen yet into a note called To pack.
  recipe: New rows
  inputs: {table: Data/orders.csv, note: ~To pack}
  next: [10-12 10:30, 10-12 15:30, 10-13 10:30]
- say: On the 15th of each month, who in People haven't I spoken to for 45 days or more?
  recipe: Out of touch
  inputs: {people: People, days: 45}
  next: ["10-15", "11-15"]
- say: https://example.org/food-science/atom.xml posts way too much. I only care about fermentation and water chemistry, so save just those posts, a note each, under Resources/Articles
  recipe: Reading list
  inputs: {feed: "https://example.org/food-science/atom.xml", interests: ~fermentation, folder: Resources/Articles}
  has: [water chemistry]
- say: buzz my phone when CI breaks. json is at https://example.org/ci/api/pipelines, a bad run has status "errored". dont nag me about the same breakage twice
  recipe: Red builds
  inputs: {address: "https://example.org/ci/api/pipelines", channel: phone, red: errored}
- say: don't let me forget to hand in the VAT return, Nov 3rd at quarter past two in the afternoon
  recipe: Reminder
  inputs: {text: ~VAT}
  next: [11-03 14:15]
- say: Where did the money go last week, and was it more or less than the week before? Use my bank export and put it in Money check every Tuesday at 8.30am.
  recipe: Spending
  inputs: {table: Data/bank.csv, note: ~Money check}
  next: [10-13 08:30, 10-20 08:30]
- say: which open projects have been gathering dust for 3 weeks+? check fridays 11am
  recipe: Stale projects
  inputs: {days: 21}
  next: [10-16 11:00, 10-23 11:00]
- say: Every Friday at 3pm go through what I wrote that week that mentions "courier" and tell me, are deliveries still arriving late? Quote the bits you're going on.
  recipe: Standing question
  inputs: {question: ~late, search: ~courier}
  next: [10-16 15:00, 10-23 15:00]
- say: surprise me each morning at 9 with five forgotten notes, ones i havent edited in at least 180 days
  recipe: Three old notes
  inputs: {count: 5, days: 180}
  next: [10-12 09:00, 10-13 09:00]
- say: I talk into my phone while driving and the m4a files sync into the vault. Get each one typed up for me, in a Dictation folder.
  recipe: Voice memos
  inputs: {folder: Dictation}
  "on": note_created
- say: The product import for the new shop is running and will take hours. Look at https://example.org/api/imports/482 now and then, and when "phase" says "finished" tell me on my phone and quit checking.
  recipe: Watch until done
  inputs: {address: "https://example.org/api/imports/482", channel: phone, status: phase, done: finished}

- say: Ines reads Spanish more easily than English. Any time I edit the packing checklist, put a Spanish translation of it in Resources/Lista de embalaje.
  recipe: none
  "on": note_changed
  has: [Packing checklist, Lista de embalaje]
- say: wednesdays at 2pm read the brewing guide and make up 5 quiz questions for our trainee, put them in Barista quiz
  recipe: none
  next: [10-14 14:00, 10-21 14:00]
  has: [Brewing guide, Barista quiz]
- say: "when a new note shows up in People set its property relationship: prospect"
  recipe: none
  "on": note_created
  has: [People, relationship, prospect]
- say: On the first of the month at 7 in the morning, save a dated copy of Stock.md into Snapshots so I can see later what we had on the shelves.
  recipe: none
  next: [11-01 07:00, 12-01 07:00]
  has: [Stock, Snapshots]
- say: draft me a short instagram caption from whats in the Winter gift boxes note every tue and sat 10am, add it to Social drafts
  recipe: none
  next: [10-13 10:00, 10-17 10:00, 10-20 10:00]
  has: [Winter gift boxes, Social drafts]

- say: give me a nudge to descale the espresso machine
  asks: when
- say: There's a roasting blog I like that has an RSS feed. Can I get the gist of its new posts every evening at 7?
  asks: address
