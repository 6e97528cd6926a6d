name: Reminder
description: Says something at a time that you choose, once or again and again.
does: remind me to do something myself
inputs:
  text: {type: text, label: What to remind you of}
  when: {type: time, label: When}
  channel: {type: channel, label: Also send it to, optional: true}
job:
  schedule: ${when}
  then: [{tool: finish, arguments: {outcome: done, summary: "${text}"}}]
  changes: none
  notify: {channels: ["${channel}"]}
requests:
  - {say: remind me to water the plants, inputs: {text: water the plants}}
  - {say: 'my back hurts, so nudge me to get up and stretch', inputs: {text: get up and stretch}}
  - {say: send me a message saying take your pills, inputs: {text: take your pills}}
  - {say: 'the rent is due soon, set a reminder to pay it', inputs: {text: pay the rent}}
  - {say: ping my phone with "stand up", inputs: {text: stand up}}
  - tell me to go to bed
  - do not let me forget the dentist
  - I need to remember to ring the bank
  - Remind me to renew the domain
  - Nudge me to call the courier
  - The bins go out tonight. Tell me to put them out
  - Don't let me forget to descale the urn
  - Before I get a ticket, remind me to pick up the parking permit
  - Send "read the gas meter" to my phone
  - Bins go out. Give me a nudge on my phone
  - Remind me to file the Henderson appeal
  - Please remember me to call the embassy
  - bins out
  - a nudge about the dentist on my phone
  - take the vitamins
  - heads up that the invoice is due
  - set a reminder on my phone
