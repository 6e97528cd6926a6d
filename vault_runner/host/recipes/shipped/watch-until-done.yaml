name: Watch until done
description: Polls a JSON API, sends one message when a long job is done, and stops.
does: poll a web address until a long job has finished, notify once, then stop
words: export render backup deploy complete ready wait status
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
