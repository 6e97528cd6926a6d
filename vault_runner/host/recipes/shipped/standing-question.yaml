name: Standing question
description: Answers a question from this week's notes, with quotes that code has checked.
does: search this week's notes to answer a question about a topic
words: what which why wrote written said mention ask find quotes sources citations
needs: [model]
inputs:
  question: {type: text, label: The question}
  search: {type: text, label: One or two words to search for, hint: "A note must have all of them, unless OR stands between."}
  when: {type: time, label: When, default: fridays at 16:00}
job:
  schedule: ${when}
  steps: [{tool: search_notes, arguments: {query: "${search}", changed_since: 7d}, limit: 10}]
  form: {fields: {findings: {type: findings, ask: "${question}"}}}
  changes: none
  quiet: true
