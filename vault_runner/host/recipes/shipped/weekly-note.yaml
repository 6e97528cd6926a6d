name: Weekly note
description: Creates the week's note from your template.
does: create an empty note for the new week from the template
words: make periodic start page
needs: [weekly notes]
inputs:
  when: {type: time, label: When, default: mondays at 06:00}
job:
  schedule: ${when}
  steps: [{tool: create_periodic_note, arguments: {period: week}}]
  quiet: true
