# Model-labelled cases, written after tuning had stopped. Tune nothing on them: move one to
# tuning.yaml first, and write another.
three edits:
  recipe: Morning brief
  vault: second
  new:
    Money/Stipend budget.md: "+\nThe stipend rises to 1,520 from January.\n"
    Travel/Lisbon.md: "+\nThe hostel cancelled our booking.\n"
    Research/Sampling protocol.md: "+\nWe now net each pond for fifteen minutes.\n"
  says: ['(?s)worked on.*Stipend', '(?s)worked on.*Lisbon', '(?s)Late.*water bill']
  never: ['Draft chapter 3']
a task for today and a new person:
  recipe: Morning brief
  new:
    People/Olga.md: "Starts on Saturdays from November, and has a food hygiene certificate.\n\n- [ ] Give Olga a key 📅 2026-10-12\n"
  says: ['(?s)Today.*Give Olga a key', '(?s)worked on.*Olga']
  never: ['cover photo']

a method:
  recipe: Inbox filing
  vault: second
  new:
    Inbox/eDNA sampling.md: "Filter two litres of pond water per site, and freeze the filters. Detects newts that netting misses.\n"
  files: {Inbox/eDNA sampling.md: null, Research/eDNA sampling.md: []}
a cake and a refund:
  recipe: Inbox filing
  vault: second
  new:
    Inbox/Apple cake.md: "Cream butter and sugar, fold in flour and sliced apples, and bake for 45 minutes at 180.\n"
    Inbox/Tax refund.md: "The tax office owes me 212. It should reach the account in November.\n"
  files:
    Inbox/Apple cake.md: null
    Inbox/Tax refund.md: null
    Cooking/Apple cake.md: []
    Money/Tax refund.md: []
a project:
  recipe: Inbox filing
  new:
    Inbox/Shop front repaint.md: "Goal: repaint the shop front before April. Get two quotes, choose a colour, and close for one day.\n"
  files: {Inbox/Shop front repaint.md: null, Projects/Shop front repaint.md: []}
a ticket as a PDF:
  recipe: Inbox filing
  vault: second
  new:
    Inbox/Ticket.pdf: "Rail ticket from Berlin to Prague, coach 12, seat 44. Show your passport on the train."
  files: {Inbox/Ticket.pdf: null, Travel/Ticket.pdf: []}

a late task among the projects:
  recipe: Task sweep
  before:
    Projects/Signs.md: "- [ ] Order the pavement sign [due:: 2026-10-02]\n- [x] Measure the door 📅 2026-10-01\n"
  files:
    Daily/2026-10-12.md: ['(?s)Overdue.*pavement sign', '!Measure the door', Counted the shelves]

good news and bad:
  recipe: Weekly review
  new:
    Projects/Spring catalogue.md: "+\nThe printer has raised its quote to 940 euros.\n"
    Waiting on.md: "+\nThe bank has sent a new card reader.\n"
  says: ['(?s)wrote.*catalogue', '(?s)wrote.*Waiting on', '(?s)Done.*product list']
a quiet week:
  recipe: Weekly review
  vault: second
  says: ['(?s)Next.*loggers', 'worked on 0 notes']

three items:
  recipe: Feed digest
  feed:
    - [Port strike ends, "https://example.com/port", "Hamburg dockers accepted a 5% rise, and containers are moving again."]
    - [Matcha shortage, "https://example.com/matcha", "Producers in Uji are rationing orders until next May."]
    - [Card fees capped, "https://example.com/fees", "Small shops will pay at most 0.3% for each card payment."]
  says: ['example\.com/port.*(dock|container|5%)', 'example\.com/matcha.*(ration|May)', 'example\.com/fees.*0\.3']

a renamed note:
  recipe: Vault health
  before: {Projects/Menu.md: "See [[Brewing guides]].\n"}
  says: ['Brewing guides.*perhaps.*Brewing guide', '(?s)Orphans.*Menu']

minutes in bullets:
  recipe: Meeting follow-up
  vault: second
  new:
    Meetings/2026-10-12 Lab meeting.md: "- The freezer was repaired on Friday\n- Aiko to send the poster to print by Thursday\n- The group meets in room 4 now\n- Ben must renew the netting licence\n"
  files:
    Meetings/2026-10-12 Lab meeting.md:
      ['\[ \] Aiko.*poster.*2026-10-15', '\[ \] Ben.*licence[^📅\n]*$', '!\[ \].*(freezer|room 4)']
a call with one promise:
  recipe: Meeting follow-up
  vault: second
  new:
    Meetings/2026-10-12 Call with the ranger.md: "The north gate has a new lock. Water levels are the lowest in ten years. Dana promised to post us a key tomorrow.\n"
  files:
    Meetings/2026-10-12 Call with the ranger.md: ['\[ \] Dana.*key.*2026-10-13', '!\[ \].*(levels|new lock)']

expenses:
  recipe: Spreadsheet summary
  vault: second
  before:
    Money/Expenses.csv: "date;category;amount\n2026-10-01;Food;12,50\n2026-10-02;Fares;3,20\n2026-10-03;Food;7,25\n2026-10-04;Fares;3,20\n"
  says: ['Food \| 2 \| 19\.75', 'Fares \| 2 \| 6\.4']

a pension and a marsh:
  recipe: Tag new clippings
  vault: second
  new:
    Clippings/Pensions for students.md: "Why putting 30 a month into an index fund in your twenties beats a savings account.\n"
    Clippings/The return of the marsh.md: "Rewetted peatland brought back dragonflies, sedges and wading birds within five years.\n"
  files:
    Clippings/Pensions for students.md: [finance, '!recipe|travel|ecology|fieldwork']
    Clippings/The return of the marsh.md: [ecology, '!recipe|travel|finance|statistics']
a checkout:
  recipe: Tag new clippings
  new:
    Clippings/Faster checkout pages.md: "Online stores lose buyers when the basket page loads slowly. Cache images, and choose a good host.\n"
  files: {Clippings/Faster checkout pages.md: ['- web|\[web', '!events|print']}
bootstrap:
  recipe: Tag new clippings
  vault: second
  new:
    Clippings/The bootstrap.md: "---\nsource: https://example.com/b\n---\nResample your data a thousand times to estimate a standard error.\n"
  files: {Clippings/The bootstrap.md: [statistics, 'source: https', '!recipe|travel|finance']}

a walk home:
  recipe: Voice memos
  vault: second
  new: {Recording 1.wav: "Walking back from the ponds, lovely evening. I have to charge the loggers tomorrow. Saw a heron, by the way."}
  files:
    Voice memos/Recording 1.md: ['!\[ \].*(heron|evening)', 'Recording 1\.wav\]\]', Saw a heron, '\[ \].*loggers.*2026-10-13']
