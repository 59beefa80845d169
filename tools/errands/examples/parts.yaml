prompt: |-
  List the separate things that the user asks for, in order, as JSON. Keep the user's own words, language and every detail.
  Each part must make sense alone, so repeat the file or folder's name in it. Conditions and exceptions stay in their part.
  "changes" is true when the part creates, edits, moves or deletes files.
examples:
  en:
    - - "In Desk: delete the .part files, put the mp3s in Desk/music, then list what's left in left.txt and tell me how many mp3s there were"
      - parts:
          - { task: Delete the .part files in Desk, changes: true }
          - { task: Put the mp3s in Desk into Desk/music, changes: true }
          - { task: List the files left in Desk in left.txt, changes: true }
          - { task: How many mp3s are in Desk/music?, changes: false }
    - - "Go through stock.csv and put everything with under 5 left in reorder.csv. Leave out the discontinued ones, and keep the same columns, please."
      - parts:
          - {
              task: "Put everything in stock.csv with under 5 left in reorder.csv, leaving out the discontinued ones",
              changes: true,
            }
    - - "List each bill in bills with its amount in due.csv. Put the sum in sum.txt, move the oldest bill to late, and say which it was"
      - parts:
          - { task: List each bill in bills with its amount in due.csv, changes: true }
          - { task: Put the sum of the amounts in due.csv in sum.txt, changes: true }
          - { task: Move the oldest bill in bills to late, changes: true }
    - - "From trips.csv, save the tolls as tolls.csv, total them per driver in drivers.csv, then tell me what they come to, and who had most"
      - parts:
          - { task: Save the tolls in trips.csv as tolls.csv, changes: true }
          - { task: Total tolls.csv per driver in drivers.csv, changes: true }
          - { task: What is the total of tolls.csv?, changes: false }
          - { task: Who has the highest total in drivers.csv?, changes: false }
  zh:
    - - 先把 會員.csv 備份成 會員_舊.csv，再刪掉沒有電話的，台中的另存 台中.csv，最後告訴我台中有幾人
      - parts:
          - { task: 把 會員.csv 備份成 會員_舊.csv, changes: true }
          - { task: 刪掉 會員.csv 裡沒有電話的資料, changes: true }
          - { task: 把 會員.csv 裡台中的另存成 台中.csv, changes: true }
          - { task: 台中.csv 有幾人？, changes: false }
    - - 桌面 裡的暫存檔太多了，幫我把 .bak 刪掉，不過 重要.bak 要留著，其他的不要動
      - parts:
          - { task: 刪掉 桌面 裡的 .bak，但 重要.bak 要留著, changes: true }
    - - 用 車資.csv 加總每個司機的里程，乘上 費率.csv 的費率，由高到低存成 應付.csv，然後跟我說總共多少
      - parts:
          - { task: 用 車資.csv 加總每個司機的里程，乘上 費率.csv 的費率，由高到低存成 應付.csv, changes: true }
          - { task: 應付.csv 總共多少？, changes: false }
  ja:
    - - 会員.csv を 会員_旧.csv にバックアップして、電話のない人を消して、仙台の人は 仙台.csv に保存して、最後に仙台が何人か教えて
      - parts:
          - { task: 会員.csv を 会員_旧.csv にバックアップして, changes: true }
          - { task: 会員.csv から電話のない人を消して, changes: true }
          - { task: 会員.csv の仙台の人を 仙台.csv に保存して, changes: true }
          - { task: 仙台.csv は何人？, changes: false }
    - - 資料 フォルダが散らかっているので、.bak を消して。ただし、重要.bak は残して
      - parts:
          - { task: 資料 フォルダの .bak を消して。ただし 重要.bak は残して, changes: true }
