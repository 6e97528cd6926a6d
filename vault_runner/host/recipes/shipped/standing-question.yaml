name: Standing question
description: Answers a question from this week's notes, with quotes that code has checked.
does: search this week's notes to answer a question about a topic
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
requests:
  - {say: search my recent notes for what I learnt about pricing, inputs: {question: 'What did I learn about pricing?', search: pricing}}
  - {say: 'ask my notes "which problems came up with the kiln?"', inputs: {question: 'Which problems came up with the kiln?', search: kiln}}
  - {say: go through the week's notes and tell me what people said about the launch, inputs: {question: 'What did people say about the launch?', search: launch}}
  - answer a question from this week's notes, with quotes
  - what did I write this week about my health, with sources
  - a regular question for my vault, answered with citations
  - 'Answer this from the week''s notes, with quotes: what is going wrong with shipping?'
  - 'I have one recurring question for my notes: "What did customers complain about this week?"'
  - Answer "What went wrong with shipping?" from that week's notes, with quotes
  - look at the week's notes that mention it and answer this, citing what I wrote
  - the same question each week, answered from my notes
  - {say: go through what I wrote that week about refunds or complaints and answer why customers are unhappy, inputs: {question: 'Why are customers unhappy?', search: refunds OR complaints}}
  - {say: answer my standing question from the notes that mention thesis, inputs: {search: thesis}}
  - go through what I wrote that week that mentions a word and tell me, is it still late? Quote the bits
  - recurring question, with a keyword, and quote my notes
