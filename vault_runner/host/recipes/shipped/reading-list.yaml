name: Reading list
description: Keeps the items of a feed that fit your interests, each as a note.
does: keep only those posts of a feed that are about certain topics
needs: [model, web]
inputs:
  feed: {type: address, label: The feed's address}
  interests: {type: list, label: The topics that you care about, hint: With commas between them.}
  folder: {type: folder, label: Folder for the notes, default: Reading, like: [reading], new: true}
  when: {type: time, label: When, default: every day at 18:00}
job:
  schedule: ${when}
  steps: [{tool: read_feed, arguments: {url: "${feed}"}, as: posts}]
  forEach: posts
  form:
    fields:
      topic: {type: ["${interests}", other], ask: "Which category does this article belong in?"}
      about: {type: text, ask: "What is it about, in one sentence?"}
  then:
    - if: [answer.topic !=, answer.topic != other]
      tool: create_note
      arguments: {path: "${folder}/{{item.title}}", content: "{{answer.about}}\n\n{{item.link}}"}
  quiet: true
requests:
  - {say: filter this blog for anything on gardening, inputs: {interests: gardening}}
  - {say: 'I am into jazz and road cycling, so pick the relevant items from the feed and skip the others', inputs: {interests: 'jazz, road cycling'}}
  - {say: 'save the articles on tax law or pensions as notes, but not the sport', inputs: {interests: 'tax law, pensions'}}
  - keep only the posts of a feed that are about my topics
  - save articles that match my interests as notes
  - build a reading list from the stories that mention my subjects
  - Keep only the posts about green tea and packaging from https://example.org/feed.xml
  - I'm studying fermentation and soil health. Anything relevant in https://example.org/journal/atom.xml should get its own note in Resources, the rest can be ignored
  - I only care about ceramics and glazes, so save those stories from https://example.org/craft/feed.rss as notes
  - From https://example.org/papers.rss save only the stuff about neuroscience or sleep, one note each in Papers
  - I only care about some subjects, so save each matching article as its own note
  - filter the feed and skip the rest
  - save the articles of this feed that match my interests
  - keep the posts about sourdough or camping, one note each
  - the feed into a folder, topics sqlite and rust
  - grab anything on a subject from the feed as separate notes
