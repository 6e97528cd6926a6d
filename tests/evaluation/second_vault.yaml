# A made-up vault of a research student, with other conventions than the sample's: path, then text.
.obsidian/daily-notes.json: '{"folder": "Journal", "format": "YYYY/DD-MM-YYYY", "template": "Meta/Day"}'
.obsidian/templates.json: '{"folder": "Meta"}'
.obsidian/community-plugins.json: '["periodic-notes"]'
.obsidian/plugins/periodic-notes/data.json: >-
  {"weekly": {"enabled": true, "folder": "Weeks", "format": "GGGG-[W]WW", "template": "Meta/Week"}}
Meta/Day.md: |
  # {{date:dddd D MMMM}}

  ## To do

  ## Thoughts
Meta/Week.md: |
  # Week {{date:WW}}

  ## Aims
Start here.md: |
  [[Thesis outline]], [[Wetland survey]], [[Rent and bills]], [[Lisbon]], [[Lentil soup]]
Journal/2026/09-10-2026.md: |
  # Friday 9 October

  ## To do
  - [x] Return the library books
  - [ ] Email the ethics board
      - attach the consent form
  - [ ] Buy waders

  ## Thoughts
  The pond was nearly dry.
Research/Thesis outline.md: |
  ---
  tags: [thesis]
  ---
  Five chapters on how drought changes amphibian breeding. Chapter 2 draws on [[Wetland survey]].

  - [ ] Send chapter 2 to the supervisor [due:: 2026-10-09]
  - [ ] Redraw figure 4 [due:: 2026-10-12]
  - [ ] Draft chapter 3 [due:: 2026-11-20]
  - [x] Agree the chapter list [completion:: 2026-10-08]
Research/Wetland survey.md: |
  ---
  tags: [ecology, fieldwork]
  ---
  Twelve ponds, sampled monthly for newts and frogs. Water depth and temperature are logged at each pond.
  The method is in [[Sampling protocl]].

  - [ ] Calibrate the loggers [due:: 2026-10-15]
Research/Sampling protocol.md: |
  ---
  tags: [fieldwork]
  ---
  Net each pond for ten minutes. Count larvae, note the species, and disinfect the boots between sites.
Research/Mixed models.md: |
  ---
  tags: [statistics]
  ---
  Pond is a random effect. Use a negative binomial regression for counts, and check the residuals in R.
Cooking/Lentil soup.md: |
  ---
  tags: [recipe]
  ---
  Fry an onion and garlic, add red lentils and stock, and simmer for 25 minutes. Salt and lemon to taste.
Cooking/Flatbread.md: |
  ---
  tags: [recipe]
  ---
  Mix flour, yoghurt and salt. Rest the dough, roll it thin, and cook it in a hot pan.
Travel/Lisbon.md: |
  ---
  tags: [travel]
  ---
  Night train from Madrid. The hostel is near the castle. Take the tram early, and see the tile museum.
Travel/Packing list.md: |
  ---
  tags: [travel]
  ---
  Passport, tickets, adapter, rain jacket and a day bag.
Money/Rent and bills.md: |
  ---
  tags: [finance]
  ---
  Rent is 640 a month, paid to the landlord on the first. Electricity and internet go by direct debit.

  - [ ] Pay the water bill [due:: 2026-10-05]
Money/Stipend budget.md: |
  ---
  tags: [finance]
  ---
  The stipend is 1,450 a month. Put 150 in the savings account, and keep receipts for the tax return.
