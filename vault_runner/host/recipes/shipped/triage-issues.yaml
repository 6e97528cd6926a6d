name: Triage issues
description: Sums up and sorts each new issue of a JSON API such as GitHub's, none twice.
does: classify the new issues or tickets of a bug tracker
needs: [model, web]
inputs:
  address: {type: address, label: The API's address}
  note: {type: note, label: Note to write in, default: Triage, new: true}
  when: {type: time, label: When, default: every hour}
job:
  schedule: ${when}
  steps: [{tool: read_url, arguments: {url: "${address}"}, new: true, as: issues}]
  forEach: issues
  form:
    fields:
      summary: {type: text, ask: "What does the writer report, want or ask, in one sentence?"}
      kind:
        type: [bug, feature request, question]
        ask: Which label fits this issue?
        examples:
          - "bug: Saving a photo closes the app."
          - "feature request: Could you add a dark theme?"
          - "question: Does it work offline?"
          - "feature request: It is a pain to enter each date by hand. Let me repeat one."
          - "bug: Why is my list empty since the update?"
          - "question: How do I change my address?"
  output:
    note: ${note}
    heading: "{{date}}"
    mode: append
    template: "- **{{answer.kind}}** {{item.html_url|link(item.title)}}: {{answer.summary}}"
  quiet: true
requests:
  - classify the new issues of a bug tracker
  - triage incoming tickets
  - sort GitHub issues into bugs, feature requests and questions
  - sum up and categorise each new support request
  - go over fresh bug reports from the API
  - Go through new tickets at https://example.org/api/issues and label each as a bug, a request or a question
  - Summarize and classify incoming tickets from https://example.org/api/issues into Bug queue
  - categorise the new bug reports, with a line on each
  - label incoming tickets as bug, feature or question
  - sort the new github issues
