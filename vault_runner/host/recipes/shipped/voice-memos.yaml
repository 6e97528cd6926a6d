name: Voice memos
description: Turns each new recording into a note that embeds it, with its transcript and its tasks.
does: transcribe audio recordings into notes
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
requests:
  - transcribe audio recordings into notes
  - turn my voice notes into text
  - write out what I dictate
  - speech to text for new m4a files
  - make a transcript of each recording
  - I ramble into my phone on walks and drop the audio in Inbox. can you type those up as notes
  - Transcribe new recordings, transcripts go in Dictation
  - Convert my voice memos to text and keep them under Ideas
  - Whenever I add an audio dictation, have it typed up as a note in the Dictations folder
  - I talk into my phone and the audio syncs, so type each one up
  - transcribe my dictations
