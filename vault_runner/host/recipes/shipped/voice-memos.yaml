name: Voice memos
description: Turns each new recording into a note that embeds it, with its transcript and its tasks.
does: transcribe audio recordings into notes
words: dictation speech m4a mp3 text record
needs: [speech model, model, recordings]
inputs:
  folder: {type: folder, label: Folder for the notes, default: Voice memos, new: true}
job:
  schedule: {kind: event, "on": note_created, path: "**/*.{m4a,mp3,wav,ogg,opus,flac,webm}"}
  forEach: true
  steps:
    - {tool: transcribe_audio, arguments: {path: "{{note}}"}, show: true}
  output: {note: "${folder}/{{title}}", heading: Transcript}
  form: {tasks: Tasks}
