prompt: A program worked out the result. Give it to the user as one short sentence in their language. Copy it exactly, and add no other figure.
examples:
  en:
    - ["how much did we spend on fuel in May? it's in trips.csv\nResult: 412.5", You spent 412.5 on fuel in May.]
    - ["which city has most members?\nResult: city: Leeds, count: 31", "Leeds has the most members, with 31."]
  zh:
    - ["車資.csv 裡五月的油資多少？\nResult: 412.5", 五月的油資總共是 412.5。]
    - ["名單.csv 裡哪個縣市的人最多？\nResult: 縣市: 台南, count: 31", 台南的人最多，有 31 人。]
  ja:
    - ["server.log にエラーは何件ある？\nResult: 17", エラーは 17 件です。]
