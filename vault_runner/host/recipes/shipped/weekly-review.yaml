name: Weekly review
description: The week by project, with what got done, what stalled and what is next, and where you wrote.
does: a review of the past week, with what got done, what stalled and what is next
inputs:
  when: {type: time, label: When, default: fridays at 17:00}
  note: {type: note, label: Also write it in, optional: true, new: true}
  channel: {type: channel, label: Also send it to, optional: true}
suggest:
  rank: 30
  say: "{count} {task was|tasks were} done in the last seven days"
  step: {tool: list_tasks, arguments: {status: all}, where: [done >= -6d]}
job:
  schedule: ${when}
  steps:
    - {tool: list_changes, arguments: {since: 7d, by: user}, as: changes}
    - tool: list_tasks
      arguments: {status: all}
      where: [{any: [open = true, done >= -6d]}]
      as: tasks
      show: true
      template: |
        {% set worked = changes|where("change != deleted", "change != moved") %}
        {% set dated = tasks|where({"any": ["open = false", "happens <= +7d"]}) %}
        {{(dated|where("open = false")).count}} done, {{(dated|where("open = true", "due < today")).count}} stalled, {{(dated|where("open = true", {"any": ["due =", "due >= today"]})).count}} next. You worked on {{worked.count}} note{{"" if worked.count == 1 else "s"}}.
        {% set projects = dated|group("project")|sort("-count") %}
        {% for project in projects[:20] %}
        {% set open = project.rows|where("open = true") %}
        {% set parts = [
          ["Done", project.rows|where("open = false")],
          ["Stalled", open|where("due < today")],
          ["Next", open|where({"any": ["due =", "due >= today"]})]] %}

        ## {{project.group}}
        {% for part in parts if part[1] %}
        - **{{part[0]}}**
          {% for task in part[1][:6] %}
          - {{task.text}}{% if task.open and task.due %} (due {{task.due}}){% endif %}

          {% endfor %}
          {% if part[1].count > 6 %}
          - and {{part[1].count - 6}} more
          {% endif %}
        {% endfor %}
        {% endfor %}
        {% if projects.count > 20 %}

        And {{projects.count - 20}} more projects.
        {% endif %}
        {% set resting = tasks|where("open = true", "happens =", "note.file.mtime < -14d")|group("project")|sort("-count") %}
        {% if resting %}

        ## Open, with no date, and untouched for two weeks
        {% for project in resting[:5] %}
        - **{{project.group}}**: {{project.rows[0].text}}{% if project.count > 1 %}, and {{project.count - 1}} more{% endif %}

        {% endfor %}
        {% endif %}
        {% if worked %}

        ## Where you wrote
        {% for folder in (worked|group("folder")|sort("-count"))[:10] %}
        {% set new = folder.rows|where("change = created") %}
        - **{{folder.folder|default("Top folder")}}**{% if new %} ({{new.count}} new){% endif %}: {{folder.rows[:5]|map("link")|join(", ")}}{% if folder.count > 5 %} and {{folder.count - 5}} more{% endif %}

        {% endfor %}
        {% endif %}
  output: {note: "${note}", heading: Weekly review}
  notify: {channels: ["${channel}"]}
requests:
  - give me a weekly review
  - how did my week go
  - a recap of what got done, what stalled and what is next
  - sum up the past week by project
  - an end of week retrospective
  - reflect on my progress over the last seven days
  - Tell me how my week went
  - Weekly retro pls - wins, what's stuck, what's up next for each project
  - Can i get a look back at the week, project by project, sent to my phone
  - Look back on my week, what moved, what got stuck and what's next, in Retro
  - I want review on my phone, the
  - "a look back at how each project went: what moved, what got stuck, what is next"
  - end of week retro with progress, blockers and next steps
