agent:
  command: [node, ../triage.mjs]
  timeout: 30
dataset:
  - {id: double-charge, input: I was charged twice in March., team: billing, urgent: false}
  - {id: outage, input: The app is down for all our staff., team: technical, urgent: true}
  - {id: export-crash, input: Exporting a report gives an error., team: technical, urgent: false}
  - {id: stolen-account, input: "Someone charged my account, and it was not me.", team: security, urgent: true}
  - {id: thanks, input: Thanks for the new release!, team: general, urgent: false}
assertions:
  - json_schema:
      type: object
      required: [team, urgent]
      properties:
        team: {enum: [security, billing, technical, general]}
        urgent: {type: boolean}
    prerequisite: true
  - key_equals: {team: "{{ team }}", urgent: "{{ urgent }}"}
