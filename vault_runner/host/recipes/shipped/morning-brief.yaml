name: Morning brief
description: Today's calendar, what is due today, what is late and what comes next, by project, and the notes that you worked on.
does: a daily overview of the day ahead, with calendar, tasks and recent notes
inputs:
  when: {type: time, label: When, default: every day at 07:30}
  note: {type: note, label: Also write it in, optional: true, new: true}
  channel: {type: channel, label: Also send it to, optional: true}
suggest:
  rank: 15
  say: "{count} {task is|tasks are} due or planned in the next three days"
  step: {tool: list_tasks, arguments: {status: all}, where: [happens in today to +3d, open = true]}
job:
  schedule: ${when}
  steps:
    - {tool: read_calendar, as: events}
    - {tool: list_changes, arguments: {since: "{{since}}", by: user}, as: changes}
    - tool: list_tasks
      arguments: {happens_by: +3d}
      as: tasks
      show: true
      template: |
        {% set late = tasks|where("due < today") %}
        {% set in_time = tasks|where({"any": ["due =", "due >= today"]}) %}
        {% set now = in_time|where({"any": ["due = today", "scheduled <= today", "start = today"]}) %}
        {% set soon = in_time|where("happens > today", "happens <= +3d", "happens != today", {"any": ["scheduled =", "scheduled > today"]}) %}
        {{now.count}} for today, {{late.count}} late, {{soon.count}} in the next three days.
        {% if events %}

        ## Calendar
        {{events}}
        {% endif %}
        {% for part in [["Today", now], ["Late", late], ["Next", soon]] if part[1] %}

        ## {{part[0]}}
        {% set projects = part[1]|group("project")|sort("-count") %}
        {% for project in projects[:10] %}
        - **{{project.group}}**
          {% for task in project.rows[:5] %}
          - {{task.text}}{% if task.due and task.due != date %} (due {{task.due}}){% endif %}{% if task.priority in ["high", "highest"] %}, **{{task.priority}} priority**{% endif %}

          {% endfor %}
          {% if project.count > 5 %}
          - and {{project.count - 5}} more
          {% endif %}
        {% endfor %}
        {% if projects.count > 10 %}
        - and {{projects.count - 10}} more projects
        {% endif %}
        {% endfor %}
        {% set worked = changes|where("change != deleted", "change != moved") %}
        {% if worked %}

        ## You worked on
        {% for folder in (worked|group("folder")|sort("-count"))[:8] %}
        - **{{folder.folder|default("Top folder")}}**: {{folder.rows[:5]|map("link")|join(", ")}}{% if folder.count > 5 %} and {{folder.count - 5}} more{% endif %}

        {% endfor %}
        {% endif %}
  output: {note: "${note}", heading: Morning brief}
  notify: {channels: ["${channel}"]}
requests:
  - give me a morning briefing
  - what does my day look like
  - today's agenda, with calendar, due tasks and recent notes
  - a summary of the day ahead
  - start my day with an overview of appointments and deadlines
  - tell me what is on today
  - 'Before I open the shop I''d like a rundown of the day on my phone: appointments, what''s due, what''s late'
  - What's on my plate today? write it in my daily note, calendar and deadlines included
  - I work weekends, so brief me on the day ahead
  - Send to my phone my agenda, what is for today and what is in delay
  - Morning briefing in a note called Today
  - "what does my day look like: agenda, due and late"
  - a start-of-day rundown
