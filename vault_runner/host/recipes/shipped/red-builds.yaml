name: Red builds
description: Polls a JSON API, and tells you when a build turns red, and again only after it was green. A secret header is set beside the allowed host.
does: notify when a CI build fails
needs: [web]
inputs:
  address: {type: address, label: The API's address}
  channel: {type: channel, label: Send it to}
  rows: {type: text, label: The key that holds the list of builds, hint: Blank if the reply is the list., optional: true}
  key: {type: property, label: The field that names a build, default: branch, new: true}
  status: {type: property, label: The field with its status, default: status, new: true}
  red: {type: text, label: The status of a red build, default: failed}
  when: {type: time, label: When, default: every 10 minutes}
job:
  schedule: ${when}
  steps:
    - tool: read_url
      arguments: {url: "${address}", rows: "${rows}"}
      key: ["${key}"]
      changed: ["${status}"]
      where: ['${status} = "${red}"']
      as: red
  forEach: red
  then:
    - {tool: send_notification, arguments: {message: "{{item['${key}']}} is red"}}
  notify: {channels: ["${channel}"], when: failure}
  quiet: true
requests:
  - notify me when a CI build fails
  - alert me if the pipeline goes red
  - watch the builds and tell me when one is broken
  - let me know when tests start failing on a branch
  - monitor Jenkins for failures
  - Ping my phone when the build at https://example.org/api/builds fails
  - CI status lives at https://example.org/ci/runs.json. Check, alert on phone if a branch goes red
  - We only noticed yesterday's failed build hours later. Watch https://example.org/pipelines/latest and notify my phone next time one breaks
  - Poll https://example.org/api/pipelines ping my phone when CI breaks
  - alert me whenever a pipeline starts failing
  - buzz me when CI breaks, and do not nag about the same failure
  - tell me when the tests go from passing to broken
  - {say: 'the builds are in the "items" array, each named by its "job" field, so tell me when one fails', inputs: {rows: items, key: job}}
  - {say: 'alert me when a pipeline breaks: its "outcome" is then given as "broken"', inputs: {status: outcome, red: broken}}
  - {say: 'tell me of failed CI runs, going by the platform field', inputs: {key: platform}}
  - {say: 'the list of runs is under build_results, warn me when one goes red', inputs: {rows: build_results}}
  - alert my phone if any build's result flips to aborted
