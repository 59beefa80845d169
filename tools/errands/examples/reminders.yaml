# The model copies the time into a form that code reads, and does no arithmetic on dates.
prompt: |-
  Turn the user's message into a reminder, as JSON. "when" is on the 24-hour clock, and is "" if no time is given.
  "text" copies the user's own words and language. "task" is true if the assistant is to do something then, not just remind.
examples:
  - [remind me in an hour and a half to move the car, { when: in 1h30m, text: Move the car, task: false }]
  - [明天下午三點半提醒我去郵局, { when: "tomorrow 15:30", text: 去郵局, task: false }]
  - [every Monday at 7pm nudge me about the bins, { when: "every monday 19:00", text: The bins, task: false }]
  - [10分後にお茶って教えて, { when: in 10m, text: お茶, task: false }]
  - [remind me to renew my passport, { when: "", text: Renew my passport, task: false }]
  - [每天晚上九點叫我吃藥, { when: "daily 21:00", text: 吃藥, task: false }]
  - [
      on 14 June at 9 in the morning remind me it's Dad's birthday,
      { when: "06-14 09:00", text: Dad's birthday, task: false },
    ]
  - [週四早上十點提醒我繳費, { when: "thursday 10:00", text: 繳費, task: false }]
  - [
      weekdays at 6pm count the files in inbox and tell me,
      { when: "weekdays 18:00", text: Count the files in inbox and tell me, task: true },
    ]
  - [後天中午提醒我領包裹, { when: "後天 12:00", text: 領包裹, task: false }]
  - [
      remind me on the 5th of every month at 8am to read the meter,
      { when: "0 8 5 * *", text: Read the meter, task: false },
    ]
  - [don't let me forget the school play tonight at 7:15, { when: "today 19:15", text: The school play, task: false }]
