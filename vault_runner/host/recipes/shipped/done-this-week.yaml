name: Done this week
description: Writes the week's finished tasks, by project, in a note for that week, which may start from your template.
does: log only the tasks completed this week, by project
needs: [tasks]
inputs:
  folder: {type: folder, label: Folder for the notes, default: Reviews, like: [review], new: true}
  template: {type: note, label: Template, optional: true}
  when: {type: time, label: When, default: fridays at 17:00}
job:
  schedule: ${when}
  steps:
    - tool: list_notes
      where: ['file.path = "${folder}/{{date|date(''GGGG-[W]WW'')}}.md"']
      as: made
    - if: [made.count = 0]
      tool: create_note
      arguments: {path: "${folder}/{{date|date('GGGG-[W]WW')}}", template: "${template}", content: ""}
    - tool: list_tasks
      arguments: {status: done}
      where: [done in this week]
      groupBy: [project]
      as: projects
      show: true
      template: |
        {% for each in projects %}
        ### {{each.group}} ({{each.count}})
        {{each.rows.text|list}}
        {% else %}
        No task is marked as done this week.
        {% endfor %}
  output: {note: "${folder}/{{date|date('GGGG-[W]WW')}}", heading: Done}
requests:
  - log the tasks that I completed this week, by project
  - a record of everything I checked off
  - write a note listing the week's finished to-dos
  - keep a done list
  - collect my ticked boxes from the past week as a work log
  - which tasks did I close this week
  - Write up everything I ticked off that week, one note per week in the Logbook folder
  - a record of the tasks I ticked off, one note per week
  - a brag list of what I completed this week
  - log my accomplishments by project
  - my manager asks what I got done, so give each week a note of just the completed tasks
