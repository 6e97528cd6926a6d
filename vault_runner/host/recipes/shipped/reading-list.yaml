name: Reading list
description: Keeps the items of a feed that fit your interests, each as a note.
does: keep only those posts of a feed that are about certain topics
words: rss blog articles filter relevant keep topic care match
needs: [model, web]
inputs:
  feed: {type: address, label: The feed's address}
  interests: {type: text, label: The topics that you care about}
  folder: {type: folder, label: Folder for the notes, default: Reading, like: [reading], new: true}
  when: {type: time, label: When, default: every day at 18:00}
job:
  schedule: ${when}
  steps: [{tool: read_feed, arguments: {url: "${feed}"}, as: posts}]
  forEach: posts
  prompt: "My topics: ${interests}."
  form:
    fields:
      about: {type: text, ask: "What is the item about, in one sentence?"}
      nearest: {type: text, ask: "Which one of my topics is nearest to it?"}
      relevant: {type: boolean, ask: "Is the item related to that topic?"}
  then:
    - if: [answer.relevant = true]
      tool: create_note
      arguments: {path: "${folder}/{{item.title}}", content: "{{answer.about}}\n\n{{item.link}}"}
  quiet: true
