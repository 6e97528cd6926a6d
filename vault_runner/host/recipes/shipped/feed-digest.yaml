name: Feed digest
description: Sums up the new items of an RSS or Atom feed.
does: summarise every new post of an RSS feed or blog, whatever its topic
words: news articles headlines atom xml summary summarize newsletter
needs: [model, web]
inputs:
  feed: {type: address, label: The feed's address}
  when: {type: time, label: When, default: every day at 18:00}
  channel: {type: channel, label: Also send it to, optional: true}
job:
  schedule: ${when}
  watch: ["${feed}"]
  prompt: "Write one bullet for each new feed item: its title as a Markdown link to its address, then one sentence on what it says. If there are no items, say only that."
  tools: []
  changes: none
  notify: {channels: ["${channel}"]}
