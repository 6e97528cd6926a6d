name: Weekly note
description: Creates the week's note from your template.
does: create an empty note for the new week from the template
needs: [weekly notes]
inputs:
  when: {type: time, label: When, default: mondays at 06:00}
job:
  schedule: ${when}
  steps: [{tool: create_periodic_note, arguments: {period: week}}]
  quiet: true
requests:
  - create the weekly note from its template
  - make a page for the new week
  - have this week's note ready for me
  - start each week with a blank planning note
  - generate the periodic note for the week
  - My week starts on Sunday, so create the weekly note from its template then, at 7am
  - Start a new page for the week from my template
  - set up a fresh weekly page off my template
  - make the new week's planner note
  - create this week's periodic note
