name: Watch until done
description: Polls a JSON API, sends one message when a long job is done, and stops.
does: poll a web address until a long job has finished, notify once, then stop
needs: [web]
inputs:
  address: {type: address, label: The API's address}
  channel: {type: channel, label: Send it to}
  status: {type: property, label: The field with its state, default: state, new: true}
  done: {type: text, label: The state when it is done, default: done}
  when: {type: time, label: When, default: every 5 minutes}
job:
  schedule: ${when}
  steps:
    - {tool: read_url, arguments: {url: "${address}"}, where: ['${status} = "${done}"']}
  then:
    - {tool: send_notification, arguments: {message: "Its ${status} is now ${done}."}}
    - {tool: finish, arguments: {outcome: stop_condition_met}}
  notify: {channels: ["${channel}"], when: never}
  quiet: true
requests:
  - poll this address until the job has finished, then stop
  - tell me once when the export is complete
  - keep checking the backup and let me know when it is ready
  - wait for the deployment to finish and message me
  - watch the status of a long migration until it is done
  - Big import is running, poll https://example.org/api/import and text my phone once it's finished
  - The video render reports its state at https://example.org/render/42. Look. I want one message on my phone when it's done, and no more checks after that
  - Keep checking https://example.org/api/exports/42 until its state is "finished", then tell my phone once
  - My render is running at https://example.org/jobs/7.json. Buzz my phone when it's over
  - keep an eye on the export and message me once it is complete, then quit
  - let me know when the render has finished
  - poll until the job ends
  - {say: message me when the export has "ready" in its "stage", inputs: {status: stage, done: ready}}
  - {say: watch the job_state field and ping me when the upload ends, inputs: {status: job_state}}
  - {say: 'tell me when the backup reports "ok", then stop', inputs: {done: ok}}
  - the import is running and will take hours, so look at this address now and then, and when its status is finished tell me and quit checking
  - the migration takes most of the day, text my phone when its status is succeeded
