name: Triage issues
description: Sums up and sorts each new issue of a JSON API such as GitHub's, none twice.
does: classify the new issues or tickets of a bug tracker
words: github gitlab reports feature label sort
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
      summary: {type: text, ask: "What does the writer report or want, in one sentence?"}
      kind: [bug, feature request, question]
  output:
    note: ${note}
    heading: "{{date}}"
    mode: append
    template: "- **{{answer.kind}}** {{item.html_url|link(item.title)}}: {{answer.summary}}"
  quiet: true
