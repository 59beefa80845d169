# Worked examples on single files, and on none. `gist` and `words` serve only to find an example.
- on: text
  does: count
  gist: count matching lines
  files: &log |-
    door.log has 900 lines like:
    2025-03-02 08:14:07 OPEN badge=k41 gate=north
    2025-03-02 08:15:30 DENIED badge=m07 gate=south
    line.split(" ") gives [0] "2025-03-02", [1] "08:14:07", [2] "OPEN", [3] "badge=k41", [4] "gate=north"
  en: how many DENIED lines in door.log on 3 March?
  zh: door.log 裡 3 月 3 日有幾筆 DENIED？
  ja: door.log で3月3日の DENIED は何件？
  words: count times errors failed appear 幾次 幾行 出現 錯誤 何回 何行 エラー
  code: print(readLines("door.log").filter(line => line.includes("DENIED") && line.includes("2025-03-03")).length);
- on: text
  does: count
  gist: most frequent field
  files: *log
  en: which badge was denied most in door.log?
  zh: door.log 裡哪個 badge 被拒絕最多次？
  ja: door.log で一番多く拒否された badge は？
  words: top common frequent often ip user page who 最常 誰 どの
  code: |-
    const lines = readLines("door.log").filter(line => line.includes("DENIED"));
    print(countBy(lines, line => line.split(" ")[3])[0]);
- on: text
  does: count
  gist: count or sum in JSON
  files: &json |-
    books.json is JSON like [{"title":"Emma","pages":412,"read":true}]
  en: how many pages have I still to read in books.json?
  zh: books.json 裡還沒讀的書總共幾頁？
  ja: books.json で未読の本は合計何ページ？
  words: json total count
  code: print(sumOf(readJson("books.json").filter(b => !b.read), "pages"));
- on: text
  does: change
  gist: convert the format
  files: *json
  en: turn books.json into books.csv
  zh: 把 books.json 轉成 books.csv
  ja: books.json を books.csv に変換して
  words: json convert export spreadsheet excel 轉換 匯出
  code: save("books.csv", readJson("books.json"));
- on: text
  does: change
  gist: change a JSON setting
  files: |-
    app.json is JSON like {"title":"Till","net":{"retries":2,"host":"a"}}
  en: set retries to 5 in app.json
  zh: 把 app.json 的 retries 改成 5
  ja: app.json の retries を5に変更して
  words: json change config settings port value update turn 設定
  code: |-
    const data = readJson("app.json");
    data.net.retries = 5;
    save("app.json", data);
- on: text
  does: change
  gist: replace text
  files: &letter |-
    letter.txt has 30 lines like:
    Dear Ms Okafor,
  en: change Okafor to Okoro in letter.txt
  zh: 把 letter.txt 裡的 Okafor 都改成 Okoro
  ja: letter.txt の Okafor を Okoro に直して
  words: replace fix correct update every 取代 換成 修正 置換 置き換え
  code: replaceIn("letter.txt", "Okafor", "Okoro");
- on: text
  does: change
  gist: append a line
  files: *letter
  en: add "See you Friday" at the end of letter.txt
  zh: 在 letter.txt 最後加一行「週五見」
  ja: letter.txt の最後に「また金曜に」と追記して
  words: append line list note 加上 加到 補上 追加
  code: append("letter.txt", "See you Friday");
- on: text
  does: change
  gist: filter lines, save them
  files: *log
  en: save the DENIED lines of door.log to denied.txt
  zh: 把 door.log 裡 DENIED 的行存到 denied.txt
  ja: door.log の DENIED の行を denied.txt に書き出して
  words: extract pull out filter only errors copy 挑出 抓出 篩選 抜き出
  code: save("denied.txt", readLines("door.log").filter(line => line.split(" ")[2] == "DENIED"));
- on: text
  does: change
  gist: sort or remove duplicate lines
  files: |-
    words.txt has 200 lines like:
    harbour
  en: sort words.txt and take out the repeats
  zh: 把 words.txt 排序並去掉重複的
  ja: words.txt を並べ替えて重複を消して
  words: duplicates dedupe unique alphabetical remove blank lines 空行 刪掉
  code: save("words.txt", sortBy(uniqueBy(readLines("words.txt"))));
- on: text
  does: change
  gist: extract a pattern, save
  files: *letter
  en: pull every email address out of letter.txt into found.txt
  zh: 把 letter.txt 裡所有的 email 抓出來存到 found.txt
  ja: letter.txt のメールアドレスを全部 found.txt に抜き出して
  words: extract links urls phone numbers 網址 電話 擷取
  code: save("found.txt", uniqueBy(readText("letter.txt").match(/[\w.+-]+@[\w.-]+\w/g)));
- on: any
  does: change
  gist: rename one file
  files: *letter
  en: rename letter.txt to sent.txt
  zh: 把 letter.txt 改名成 sent.txt
  ja: letter.txt の名前を sent.txt に変えて
  words: call it 重新命名 リネーム
  code: rename("letter.txt", "sent.txt");
- on: any
  does: change
  gist: copy one file
  files: *letter
  en: back up letter.txt as old/letter-v1.txt
  zh: 把 letter.txt 備份成 old/letter-v1.txt
  ja: letter.txt を old/letter-v1.txt にバックアップして
  words: copy backup duplicate 複製 一份 コピー
  code: copy("letter.txt", "old/letter-v1.txt");
- on: any
  does: change
  gist: move one file
  files: *letter
  en: move letter.txt into the done folder
  zh: 把 letter.txt 移到 done 資料夾
  ja: letter.txt を done フォルダに移動して
  words: put archive original 搬到 放進
  code: move("letter.txt", "done/");
- on: any
  does: change
  gist: delete one file
  files: *letter
  en: delete letter.txt
  zh: 刪掉 letter.txt
  ja: letter.txt を削除して
  words: remove bin trash 刪除
  code: remove("letter.txt");
- on: none
  does: change
  gist: create a new file
  files: ""
  en: make packing.txt with tent, stove and map in it
  zh: 建立 packing.txt，裡面寫 tent、stove、map
  ja: packing.txt を作って tent、stove、map と書いて
  words: create new write note list saying 新增 檔案 作成
  code: save("packing.txt", ["tent", "stove", "map"]);
- on: none
  does: count
  gist: arithmetic
  files: ""
  en: what's 18% of 2,450 split between 7 people?
  zh: 2,450 的 18% 分給 7 個人是多少？
  ja: 2,450 の18%を7人で割るといくら？
  words: calculate times plus minus divided convert 算 乘 除 換算 計算
  code: print(2450 * 0.18 / 7);
- on: none
  does: count
  gist: days between dates
  files: ""
  en: how many days from today until 1 May 2031?
  zh: 今天到 2031 年 5 月 1 日還有幾天？
  ja: 今日から2031年5月1日まで何日？
  words: between date weeks since
  code: print(daysBetween(today, "2031-05-01"));
- on: text
  does: change
  gist: count each field, save
  files: *log
  en: save how many times each gate was used in door.log to gates.csv
  zh: 統計 door.log 每個 gate 的次數，存成 gates.csv
  ja: door.log の gate ごとの回数を gates.csv に保存して
  words: per tally summary count 各 統計
  code: save("gates.csv", countBy(readLines("door.log"), line => line.split(" ")[4]));
- on: text
  does: change
  gist: delete matching lines
  files: *letter
  en: take the lines that start with [x] out of letter.txt
  zh: 把 letter.txt 裡 [x] 開頭的行刪掉
  ja: letter.txt から [x] で始まる行を消して
  words: remove done ticked debug blank 移除 完成 空行
  code: save("letter.txt", readLines("letter.txt").filter(line => !line.startsWith("[x]")));
- on: text
  does: change
  gist: turn lines into a table
  files: |-
    people.txt has 80 lines like:
    Ada Ito - 0161 555 0100
  en: make people.csv from people.txt, with name and phone columns
  zh: 把 people.txt 整理成 people.csv，分姓名和電話兩欄
  ja: people.txt を名前と電話の列で people.csv にして
  words: convert spreadsheet 表格
  code: |-
    const rows = readLines("people.txt").map(line => {
      const [name, phone] = line.split(" - ");
      return { name, phone };
    });
    save("people.csv", rows);
- on: text
  does: count
  gist: count words
  files: *letter
  en: how many words is letter.txt?
  zh: letter.txt 有幾個字？
  ja: letter.txt は何語？
  words: length long 字數 文字数
  code: print(readText("letter.txt").trim().split(/\s+/).length);
- on: text
  does: count
  gist: sum the figures in lines
  files: |-
    tab.txt has 70 lines like:
    3 May lunch 12.50
  en: add up the lunches in tab.txt
  zh: tab.txt 裡 lunch 加起來多少？
  ja: tab.txt の lunch を合計すると？
  words: total how much spent 總共 加總
  code: |-
    const lines = readLines("tab.txt").filter(line => line.includes("lunch"));
    print(sumOf(lines, line => line.match(/[\d.]+/g).at(-1)));
- on: text
  does: read
  gist: look up a fact
  files: ""
  en: how much is the deposit according to letter.txt?
  zh: letter.txt 上寫押金是多少？
  ja: letter.txt によると敷金はいくら？
  words: ""
  code: ""
