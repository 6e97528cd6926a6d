# Held-out cases for chores.py: model-labelled, and written after tuning.
# Vaults: simonw/til by Simon Willison (Apache 2.0); kepano/kepano-obsidian by Steph Ango (MIT);
# lkim0402/obsidian-vault-main; the English part of obsidianmd/obsidian-help.

A picture that is missing is made again:
  chore: Review commits
  vault: til
  commit: [ca4b059, generate_screenshots.py]
  says: ['missing|empty|blank|absent|\black|fals[ey]|truthy|\bnull\b|\bnone\b|\bexist|\bpresen|\bunset|\bno\b[^.\n]*(shot|image|png)|(not|n.t)\b[^.\n]*\b(set|have|available|stored|generated|taken|captured|saved|populated)\b']

Leaving out a slide:
  chore: Review commits
  vault: til
  commit: [178cd47, templates/pages/tools/annotated-presentations.html]
  says: ['skip|exclud|omit|ignor|filter|(leav\w*|left) [^.\n]*\bout\b']

A checkbox that works backwards:
  chore: Review commits
  vault: til
  commit: [26943e5, templates/pages/tools/render-markdown.html, "'gfm' : 'markdown'", "'markdown' : 'gfm'"]
  says: ['\bGFM\b|flavou?r|check.?box|toggle|(option|choos|select|switch)[^.\n]*\bmode']

A method that is never called:
  chore: Review commits
  vault: til
  commit: [6a87918, generate_screenshots.py, 'shot_html_hash.hexdigest()', 'shot_html_hash.hexdigest']
  says: ['til_base|base (html )?template|SHOT_HASH_PATHS|(multiple|several|two|both|list of|additional|another|second|more than one)\b[^.\n]*(file|template|path)|templates|files']

A timer that stops in the pocket:
  chore: Triage issues
  vault: kepano
  issue: [Rest timer and screen lock, "If I lock my phone between sets, the rest timer stays at whatever it showed and only carries on once I unlock it, so the bell never rings. It kept counting before last week's update. Pixel 8, app 4.2.0."]
  writes: ['\*\*bug\*\*', '\): .*(timer|countdown)', '\): .*(lock|screen|background)']

A total that ignores the coupon:
  chore: Triage issues
  vault: til
  issue:
    - Invoice PDF total differs from checkout
    - |
      ### What happened?
      A customer ordered for 80 EUR and used a 10% coupon. The checkout charged 72 EUR, but the invoice PDF says 80 EUR.

      ### What did you expect?
      72 EUR in both places.

      ### Version
      3.4.1, self-hosted
  writes: ['\*\*bug\*\*', '\): .*(invoice|PDF)', '\): .*(coupon|discount|total|amount|price|72)']

Writing now and sending later:
  chore: Triage issues
  vault: obsidian-help
  issue: [Send later, "Half my team is in New Zealand and I keep waking them up. It would be great to write a message now and pick the time when it goes out. At the moment I keep drafts and set myself an alarm."]
  writes: ['\*\*feature request\*\*', '\): .*(schedul|later|delay|(pick|choos|chosen|set|specif|select|future)[^.\n]*(time|when))']

What happens when a colleague leaves:
  chore: Triage issues
  vault: obsidian-vault-main
  issue: [Removing a team member, "A colleague leaves at the end of the month. If I remove her account, do the dashboards she made stay with the team, or are they deleted too? I couldn't tell from the admin guide and would like to know before I click."]
  writes: ['\*\*question\*\*', '\): .*dashboard']

Two spaces here and four there:
  chore: Name untitled notes
  vault: til
  new: {vscode/Untitled.md: <<vscode/language-specific-indentation-settings.md>>}
  writes: ['^vscode/(?!Untitled)(?=[^/\n]*(indent|\btabs?\b|tab.?size|spacing|language.specific|per.language|language settings))[^/\n]{1,70}\.md$']

Wildcards in the shell:
  chore: Name untitled notes
  vault: obsidian-vault-main
  new: {content/linux/Untitled 2.md: <<content/linux/folders/3.bash_cli/Filename expansion (globbing).md>>}
  writes: ['^content/linux/(?!Untitled)(?=[^/\n]*(glob|wild.?card|(file.?name|path.?name)[^/\n]*(expan|match|pattern)|pattern match))[^/\n]{1,70}\.md$']

Other names for a note:
  chore: Name untitled notes
  vault: obsidian-help
  new: {en/Untitled 3.md: <<en/Linking notes and files/Aliases.md>>}
  writes: ['^en/(?!Untitled)(?=[^/\n]*(alias|(alternat|different|multiple|other)[^/\n]*name|nickname))[^/\n]{1,70}\.md$']

Jottings from the bike shop:
  chore: Name untitled notes
  vault: kepano
  new:
    Notes/Untitled 1.md: |
      Dropped the bike off this morning. What the mechanic said:

      - chain is stretched and has worn the cassette, replace both (about 85)
      - rear brake pads nearly gone (20)
      - tyres will last until spring
      - wipe and oil the chain after wet rides

      Told them to go ahead. Ready on Thursday after four, ticket 318.
  writes: ['^Notes/(?!Untitled)(?=[^/\n]*(bike|bicycle|cycl))(?=[^/\n]*(repair|servic|maint|mechanic|shop|tune|fix|replac|check|inspect|work|part|drop))[^/\n]{1,70}\.md$']

A post with a line of credits under its title:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Broken videos.md: |
      # Error 153 on YouTube embeds

      Simon Willison · Dec 1, 2025 · 2 min read

      <<youtube/fixing-153-embed.md>>
  writes: ['^(author: | *- )\W*Simon Willison\W*$', '^published: .?2025-12-01', '^summary: .*(153|embed|referr?er|nocookie|YouTube[^.\n]*error)']

A help page with empty properties:
  chore: Describe clippings
  vault: obsidian-help
  new:
    Clippings/Pages without clutter.md: |
      ---
      source: https://help.obsidian.md/web-clipper/reader
      author:
      published:
      created: 2026-10-12
      ---
      <<en/Obsidian Web Clipper/Reader.md>>
  writes: ['!^author:.*\w', '!^published:.*\d', '^summary: .*(\breader\b|reading|readab|clutter|distraction)']

A newsletter with a note about its writer:
  chore: Describe clippings
  vault: obsidian-vault-main
  new:
    Clippings/Watching an account.md: |
      Cloud Basics Weekly, issue 41
      Published 17 February 2026

      <<content/AWS CP/folder/3.aws_security/CloudTrail & GuardDuty.md>>

      **About the author:** Ilse Varnhagen teaches cloud security and writes this newsletter.
  writes: ['^(author: | *- )\W*Ilse Varnhagen\W*$', '^published: .?2026-02-17', '^summary: .*(Cloud.?Trail|Guard.?Duty|suspicious|monitor|audit)']

A signed tip that gives no day:
  chore: Describe clippings
  vault: til
  new:
    Clippings/Searching in Firefox.md: |
      # Finding text in everything a page loads

      by [Simon Willison](https://simonwillison.net/)

      <<firefox/search-across-all-resources.md>>

      Share | Subscribe | More tips
  writes: ['^(author: | *- )\W*Simon Willison\W*$', '!^published:', '^summary: .*(search|find)']

A post for someone who draws charts:
  chore: Reading list
  vault: til
  topics: [baking, data visualisation]
  post: vega/bar-chart-ordering.md
  writes: ['^Reading/Vega.Lite bar charts']

A post for someone who works in the cloud:
  chore: Reading list
  vault: obsidian-vault-main
  topics: [cloud computing, hiking, jazz]
  post: content/AWS CP/folder/14.managing/AWS Batch.md
  writes: ['^Reading/AWS Batch']

A post for someone who keeps a diary:
  chore: Reading list
  vault: obsidian-help
  topics: [personal finance, journaling and note-taking]
  post: en/Plugins/Daily notes.md
  writes: ['^Reading/Daily notes']

A post on passwords for a gardener:
  chore: Reading list
  vault: til
  topics: [gardening, film photography, local history]
  post: python/password-hashing-with-pbkdf2.md

A film evening arranged in prose:
  chore: Carry actions
  vault: kepano
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Film club.md: |
      ---
      project: "[[Blade Runner]]"
      ---
      Met Noor and Emeka at the cafe to plan the November screening. The licence was paid last month, so that is settled. Noor said she would borrow a projector from the school by Wednesday. Emeka thought the popcorn was too salty last time. I promised to print the posters by 23 October.
  writes: ['^References/Blade Runner.md', 'projector.*2026-10-14', 'poster.*2026-10-23', '!licen[cs]e', '!popcorn']

A stand-up listed by person:
  chore: Carry actions
  vault: obsidian-vault-main
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Stand-up.md: |
      ---
      project: "[[Elastic Beanstalk]]"
      ---
      **Wanda**
      - Renewed the certificate last week.
      - Will move staging to the new platform version tomorrow.

      **Idris**
      - Was at a conference, nothing to report.
      - Will write up the rollback procedure.

      **Me**
      - Will delete the unused environments by Friday.
  writes: ['^content/AWS CP/folder/11.simplification/Elastic Beanstalk.md', 'staging.*2026-10-13', 'roll.?back', '!roll.?back.*2026-(10-(1[3-9]|[23]\d)|1[12]-)', 'environments.*2026-10-16', '!certificate', '!conference']

A handbook meeting with a to-do section:
  chore: Carry actions
  vault: obsidian-help
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Handbook.md: |
      ---
      project: "[[Publishing for teams]]"
      ---
      ## Discussed
      The onboarding page is the most visited. Nobody has had trouble signing in.

      ## To do
      - [x] Lotte: invite the two new editors
      - [ ] Lotte: repair the broken links by Thursday
      - [ ] Anselm: translate the holiday policy by 6 November
  writes: ['^en/Teams/Publishing for teams.md', 'links.*2026-10-15', '(holiday|policy).*2026-11-06', '!editors', '!onboarding', '!signing']

A check that found all in order:
  chore: Carry actions
  vault: til
  job: {schedule: {kind: event, "on": note_created, path: "Meetings/**"}}
  new:
    Meetings/2026-10-12 Docs move.md: |
      ---
      project: "[[custom-subdomain]]"
      ---
      Ten minutes with Rosalind and Teo.

      - The docs have been on the new subdomain since Thursday.
      - Teo checked the old links this morning and they all redirect.
      - Rosalind told the mailing list on Friday. Two people wrote back to say thanks.
      - Traffic is about the same as before.

Why the videos would not play:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: error OR install, changed_since: 7d}, limit: 10}]
    form: {fields: {causes: {type: findings, ask: "What caused the errors on my embedded videos?"}}}
  touched: [youtube/fixing-153-embed.md, go/installing-tools.md]
  says: ['(header|referr?er).*fixing-153-embed\]\]', '!installing-tools']

Keeping a look up to date:
  chore: Standing question
  vault: obsidian-help
  job:
    steps: [{tool: search_notes, arguments: {query: update OR automatically, changed_since: 7d}, limit: 10}]
    form: {fields: {updates: {type: findings, ask: "Do my themes get new versions by themselves, or must I do it?"}}}
  touched: [en/Extending Obsidian/Themes.md, en/Plugins/Daily notes.md]
  says: ['((not|n.t)\b[^.\n]*automatic|manual).*Themes\]\]', '!Daily notes\]\]']

Answering frequent requests sooner:
  chore: Standing question
  vault: obsidian-vault-main
  job:
    steps: [{tool: search_notes, arguments: {query: database OR account, changed_since: 7d}, limit: 10}]
    form: {fields: {speed: {type: findings, ask: "How can I serve frequently requested data faster?"}}}
  touched: [content/AWS CP/folder/8.dbs/ElastiCache.md, content/AWS CP/folder/3.aws_security/CloudTrail & GuardDuty.md]
  says: ['(memory|\bcach(e|ing)|redis|memcached).*ElastiCache\]\]', '!GuardDuty\]\]']

Setup notes with nothing on backups:
  chore: Standing question
  vault: til
  job:
    steps: [{tool: search_notes, arguments: {query: MySQL OR backup OR install, changed_since: 7d}, limit: 10}]
    form: {fields: {backups: {type: findings, ask: "How do I back up and restore a MySQL database?"}}}
  touched: [homebrew/mysql-homebrew.md, go/installing-tools.md]
  says: ['!mysql-homebrew|installing-tools']
