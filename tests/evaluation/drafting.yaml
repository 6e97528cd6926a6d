# Requests for tuning the drafts. A file of held-out requests has the same keys:
#   say      The request.
#   recipe   The right recipe, a list of right ones, or `none` for a job of its own.
#   inputs   Values that the recipe's inputs must have. `~word` asks only that one contains it.
#   next     Up to three fire times, each "MM-DD HH:MM" or just its start. It is Monday 10-12 08:00.
#   on       The event that must start it: note_created or note_changed.
#   has      Texts that must be in the job's JSON, in any case.
#   asks     In place of `recipe`: it must ask a question with this word: "when", or one of a label.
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
  recipe: Reading list
  asks: feed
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
- say: teach me one japanese word with an example sentence, every day at 7:20pm
  recipe: none
  next: [10-12 19:20, 10-13 19:20]
  has: [japanese]
- say: On the 20th of every month at 14:30, read [[Tasting evenings]] and estimate how many seats we must sell to break even.
  recipe: none
  next: [10-20 14:30, 11-20 14:30]
  has: [Tasting evenings, break even]
- say: could you turn [[Cold brew recipe]] into a short script for a video
  recipe: none
  asks: when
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
- say: My Projects folder is full of stuff I wrapped up ages ago. Once something's been completed for 60 days, move it out to Archive. Saturdays at 7am is fine.
  recipe: Archive
  inputs: {projects: Projects, days: 60, archive: Archive}
  next: [10-17 07:00, 10-24 07:00]
- say: put finished projects away in a folder called Attic, two weeks after they're done
  recipe: Archive
  inputs: {archive: Attic, days: 14}
- say: I forgot Priya's birthday AGAIN. sunday evenings at 6 ping my phone with anyone who has one in the next 10 days
  recipe: Birthdays
  inputs: {days: 10, channel: phone}
  next: [10-18 18:00, 10-25 18:00]
- say: upcoming bdays, thursdays
  recipe: Birthdays
  next: [10-15, 10-22]
- say: Each of my meeting notes points at a project. When I add a new one, the to-dos we agreed should end up on that project's page.
  recipe: Carry actions
  "on": note_created
- say: i'm up at 5:30 so have today's page ready at 5:15 every morning, with whatever i didn't tick off yesterday brought across
  recipe: Daily note
  next: [10-13 05:15, 10-14 05:15, 10-15 05:15]
- say: Turn Home into my at-a-glance page - late tasks, the week ahead, stuff I edited lately. Refresh it every day at noon.
  recipe: Dashboard
  inputs: {note: ~Home}
  next: [10-12 12:00, 10-13 12:00]
- say: the web clipper often leaves out who wrote the article and when. fill those in as things land in Clippings, plus a short summary
  recipe: Describe clippings
  inputs: {clippings: Clippings}
  "on": note_created
- say: For my appraisal I need a record of the tasks I ticked off. One note per week in a Wins folder please, written Fridays at 4:30pm.
  recipe: Done this week
  inputs: {folder: Wins}
  next: [10-16 16:30, 10-23 16:30]
- say: tl;dr of whats new on https://example.org/roasters/feed.xml to my phone, 7pm daily
  recipe: Feed digest
  inputs: {feed: "https://example.org/roasters/feed.xml", channel: phone}
  next: [10-12 19:00, 10-13 19:00]
- say: I never get round to reading the trade blog (https://example.org/blog/atom.xml). Could you give me the gist of the latest posts on Tuesdays and Fridays at 12:30?
  recipe: Feed digest
  inputs: {feed: "https://example.org/blog/atom.xml"}
  next: [10-13 12:30, 10-16 12:30, 10-20 12:30]
- say: theres a checkbox called stretching in my dailies. how many days have i managed this month? update the tally at 10 every night
  recipe: Habit
  inputs: {habit: stretching}
  next: [10-12 22:00, 10-13 22:00]
- say: keep a monthly score of my exercise tickbox in a note named Fitness
  recipe: Habit
  inputs: {habit: exercise, note: ~Fitness}
- say: I dump everything in Inbox and never sort it. Whenever something turns up there, work out where it belongs.
  recipe: Inbox filing
  inputs: {inbox: Inbox}
  "on": note_created
- say: table of contents for the whole vault, folder by folder, in a note called Contents. rebuild nightly at 2am
  recipe: Index by folder
  inputs: {note: ~Contents}
  next: [10-13 02:00, 10-14 02:00]
- say: I'd like a MOC of what's in Resources, with a heading for each tag. Name it Topic map and redo it on Sundays.
  recipe: Index by tag
  inputs: {folder: Resources, note: ~Topic map}
  next: [10-18, 10-25]
- say: once i've finished editing a note in Meetings, pick out who promised to do what and suggest them as todos
  recipe: Meeting follow-up
  inputs: {meetings: Meetings}
  "on": note_changed
- say: I keep walking into calls cold. At 8:20 on workdays, go through that day's appointments and dig up the notes I have for each.
  recipe: Meeting prep
  next: [10-12 08:20, 10-13 08:20, 10-14 08:20]
- say: what's my day look like - agenda, what's due, what's late. on my phone 6:45 mon-fri
  recipe: Morning brief
  inputs: {channel: phone}
  next: [10-13 06:45, 10-14 06:45, 10-15 06:45]
- say: Hi! Could I have a start-of-day briefing written into a note called Today, at quarter past eight every day? Thanks
  recipe: Morning brief
  inputs: {note: ~Today}
  next: [10-12 08:15, 10-13 08:15]
- say: ive got Untitled, Untitled 1, Untitled 2 all over the place. come up with proper titels for them wednesdays at 8pm
  recipe: Name untitled notes
  next: [10-14 20:00, 10-21 20:00]
- say: The shop keeps appending to Data/orders.csv. Copy any orders I haven't seen yet into Order log at 10am and 4pm every day, no duplicates.
  recipe: New rows
  inputs: {table: Data/orders.csv, note: ~Order log}
  next: [10-12 10:00, 10-12 16:00, 10-13 10:00]
- say: fresh lines in bank.csv -> my phone, daily 20:30
  recipe: New rows
  inputs: {table: Data/bank.csv, channel: phone}
  next: [10-12 20:30, 10-13 20:30]
- say: who in People haven't I spoken to in 45 days? tell me on the 15th of each month at 10am
  recipe: Out of touch
  inputs: {people: People, days: 45}
  next: [10-15 10:00, 11-15 10:00, 12-15 10:00]
- say: I'm terrible at keeping up with friends. Show me the ones I've gone six weeks or more without contacting.
  recipe: Out of touch
  inputs: {days: 42}
- say: From https://example.org/news.rss I only care about fermentation and packaging. Save each matching article as its own note under To read.
  recipe: Reading list
  inputs: {feed: "https://example.org/news.rss", interests: ~fermentation, folder: To read}
- say: saturdays 9am go thru https://example.org/papers/rss and make a note for every post about water chemistry or grinders, skip the rest
  recipe: Reading list
  inputs: {feed: "https://example.org/papers/rss", interests: ~water chemistry}
  next: [10-17 09:00, 10-24 09:00]
- say: buzz my phone when CI breaks. https://example.org/api/builds, check every 15 min, don't nag about the same failure
  recipe: Red builds
  inputs: {address: "https://example.org/api/builds", channel: phone}
  next: [10-12 08:15, 10-12 08:30]
- say: Our pipelines are listed at https://example.org/ci/runs.json under the key "runs". A broken one has "result" set to "error". Alert me on my phone whenever one starts failing.
  recipe: Red builds
  inputs: {address: "https://example.org/ci/runs.json", rows: runs, status: result, red: error, channel: phone}
- say: bins out, tuesdays 9pm
  recipe: Reminder
  inputs: {text: ~bins}
  next: [10-13 21:00, 10-20 21:00]
- say: Don't let me forget to ring Tomas about the pallet tomorrow at 2:15pm. Send it to my phone, I'll be out.
  recipe: Reminder
  inputs: {text: ~Tomas, channel: phone}
  next: [10-13 14:15]
- say: nudge me in 40 mins to take the beans out of the dryer
  recipe: Reminder
  inputs: {text: ~beans}
  next: [10-12 08:40]
- say: On the last day of every month at 3pm, tell me to submit my timesheet.
  recipe: Reminder
  inputs: {text: ~timesheet}
  next: [10-31 15:00, 11-30 15:00, 12-31 15:00]
- say: remnid me on nov 3 to book the van for the winter market
  recipe: Reminder
  inputs: {text: ~van}
  next: [11-03]
- say: where did my money go last week vs the one before? it's all in Data/bank.csv. mondays at 7pm
  recipe: Spending
  inputs: {table: Data/bank.csv}
  next: [10-12 19:00, 10-19 19:00]
- say: Using the bank export, put a week-on-week comparison of my expenses per category in a note called Money, every Tuesday.
  recipe: Spending
  inputs: {table: Data/bank.csv, note: ~Money}
  next: [10-13, 10-20]
- say: at 5pm on weekdays, if orders.csv is different from last time, add it all up for me with subtotals
  recipe: Spreadsheet summary
  inputs: {table: Data/orders.csv}
  next: [10-12 17:00, 10-13 17:00]
- say: which of my open projects are gathering dust? anything with no edits for 3 weeks. thursdays at 11am
  recipe: Stale projects
  inputs: {days: 21}
  next: [10-15 11:00, 10-22 11:00]
- say: I start things and then abandon them. Keep a note called Neglected showing the ongoing projects I've left alone for 50 days.
  recipe: Stale projects
  inputs: {note: ~Neglected, days: 50}
- say: Every Thursday at 3pm, look at the week's notes that mention "courier" and answer this, citing what I wrote - what is holding up deliveries?
  recipe: Standing question
  inputs: {question: ~deliveries, search: ~courier}
  next: [10-15 15:00, 10-22 15:00]
- say: 'same question each friday from that week''s notes: "what did we decide about the catalogue?" search word catalogue'
  recipe: Standing question
  inputs: {question: ~decide, search: ~catalogue}
  next: [10-16, 10-23]
- say: auto-tag articles as i save them to Clippings, the way i did the older ones
  recipe: Tag new clippings
  inputs: {clippings: Clippings}
  "on": note_created
- say: anything past its due date under Projects, list it in Priorities. every day at 1pm
  recipe: Task sweep
  inputs: {folder: Projects, note: ~Priorities}
  next: [10-12 13:00, 10-13 13:00]
- say: Please put the to-dos whose deadlines I've missed into my daily note, Mondays and Thursdays at 8am.
  recipe: Task sweep
  inputs: {note: "{{daily_note}}"}
  next: [10-15 08:00, 10-19 08:00, 10-22 08:00]
- say: I love stumbling on things I forgot I wrote. Surface five notes I haven't touched in 200 days, each morning at 9.
  recipe: Three old notes
  inputs: {count: 5, days: 200}
  next: [10-12 09:00, 10-13 09:00]
- say: one blast from the past out of Resources in my daily note, a different one each time
  recipe: Three old notes
  inputs: {count: 1, folder: Resources, note: "{{daily_note}}"}
- say: Bug reports come in at https://example.org/api/repos/shop/issues. Categorise the new ones with a line on each, into Bug queue, weekdays at 9:30.
  recipe: Triage issues
  inputs: {address: "https://example.org/api/repos/shop/issues", note: ~Bug queue}
  next: [10-12 09:30, 10-13 09:30]
- say: find dead wikilinks + notes nothing points to, 1st of the month 6am
  recipe: Vault health
  next: [11-01 06:00, 12-01 06:00]
- say: I talk into my phone on walks and the audio syncs into the vault. Type each one up for me, and keep the write-ups in Dictation.
  recipe: Voice memos
  inputs: {folder: Dictation}
  "on": note_created
- say: Just kicked off a huge export and I'm heading out. Keep an eye on https://example.org/api/exports/77 and message my phone once "phase" says "complete", then you can quit.
  recipe: Watch until done
  inputs: {address: "https://example.org/api/exports/77", channel: phone, status: phase, done: complete}
- say: set up a fresh weekly page off my template, monday 5am
  recipe: Weekly note
  next: [10-19 05:00, 10-26 05:00]
- say: Sunday at 7pm I sit down to plan. Each week, send my phone a look back at how each project went - what moved, what got stuck, what's up next.
  recipe: Weekly review
  inputs: {channel: phone}
  next: [10-18 19:00, 10-25 19:00]
- say: end of week retro fridays 15:45, progress / blockers / next steps per project, save to Retro
  recipe: Weekly review
  inputs: {note: ~Retro}
  next: [10-16 15:45, 10-23 15:45]
- say: whenever a new note shows up in Clippings, add a Spanish translation at the bottom of it
  recipe: none
  "on": note_created
- say: Every Sunday at 8pm untick all the boxes in Resources/Packing checklist so I can use it again.
  recipe: none
  next: [10-18 20:00, 10-25 20:00]
  has: [Packing checklist]
- say: any time i edit Stock.md, message my phone if an item is down to fewer than 10
  recipe: none
  "on": note_changed
  has: [Stock, phone]
- say: make up 5 quiz questions from the Brewing guide for our trainees and put them in a note called Staff quiz, wednesdays 10am
  recipe: none
  next: [10-14 10:00, 10-21 10:00]
  has: [Brewing guide, Staff quiz]
- say: Get the current temperature from https://example.org/api/weather.json and add it to my daily note at 7:10 each morning.
  recipe: none
  next: [10-13 07:10, 10-14 07:10]
  has: ["example.org/api/weather.json"]
- say: count the total words in my vault every night at 11:30 and append the number to Writing log
  recipe: none
  next: [10-12 23:30, 10-13 23:30]
  has: [Writing log]
- say: I hate chasing people. On Thursdays at 2pm, draft a polite follow-up message for each entry in Waiting on, and leave them in a note called Chasers.
  recipe: none
  next: [10-15 14:00, 10-22 14:00]
  has: [Waiting on, Chasers]
- say: new note in People -> set its status property to "lead"
  recipe: none
  "on": note_created
  has: [People, lead]
- say: On the first of each month at 6am save a dated copy of Priorities into a Snapshots folder, so I can see how they shifted over the year.
  recipe: none
  next: [11-01 06:00, 12-01 06:00]
  has: [Priorities, Snapshots]
- say: write a new haiku about coffee in my daily note, every day at 9:45
  recipe: none
  next: [10-12 09:45, 10-13 09:45]
  has: [haiku]
- say: proofread Projects/Spring catalogue for speling and grammar mistakes fridays at 11am and list what you find
  recipe: none
  next: [10-16 11:00, 10-23 11:00]
  has: [Spring catalogue]
- say: remind me to send Ines the price list
  asks: when
  answers: [tomorrow at 10am]
- say: I need a nudge about descaling the espresso machine, on my phone please
  asks: when
  answers: [every Saturday at 9am]
- say: give me the highlights of my favourite blog's rss every evening at 8
  recipe: Feed digest
  asks: address
  answers: ["https://example.org/feed.xml"]
- say: Tell my phone whenever one of our CI builds starts failing.
  recipe: Red builds
  asks: address
  answers: ["https://example.org/api/builds"]
- say: from https://example.org/magazine/rss save only the articles on subjects i'm into, one note each
  recipe: Reading list
  asks: topics
  answers: ["espresso, small business"]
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
- say: on Sunday evenings show me three old notes from Resources
  recipe: Three old notes
  inputs: {folder: Resources, note: "{{daily_note}}"}
