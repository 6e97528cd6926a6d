name: Feed digest
description: Sums up the new items of an RSS or Atom feed.
does: summarise every new post of an RSS feed or blog, whatever its topic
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
requests:
  - summarise the new posts of an RSS feed
  - give me a digest of this blog
  - what is new in the feed, in short
  - a roundup of the latest news articles
  - condense the recent stories from that site for me
  - read the newsletter feed and tell me the main points
  - Summarise a news feed for me
  - Tl;dr of https://example.org/tea-trade.rss
  - No time to read the council's announcements (https://example.org/council/rss). Just send the gist to my phone
  - Catch me up on the headlines from https://example.org/local/atom over lunch
  - Summarise what's new on https://example.org/courts/rss.xml, push it to my phone
  - Tl;dr of the latest posts from https://example.org/blog/atom.xml pls
  - Could you sum up the parish news feed for me ? It is https://example.org/parish/feed
  - tl;dr of what is new on the feed
  - the gist of the latest blog posts
  - give me the highlights of a blog's rss
