# Model-written. The words that point to each domain, in any inflection; `a-b` is two words in a row.
# Words after `|` are weaker, since other domains use them too. A tie goes to the earlier domain.
spreadsheets: spreadsheet excel xlsx worksheet workbook openpyxl 表格 | cell sheet formula pivot
slides: powerpoint pptx slideshow slide keynote ppt 幻灯 | presentation deck
documents: pdf docx pandoc epub ocr latex typst word-document libreoffice markitdown office-word | document paragraph heading markdown page
database: >-
  database sql sqlite mysql postgres postgresql mongodb redis duckdb supabase neo4j clickhouse
  elasticsearch bigquery snowflake mariadb mssql qdrant chroma cypher nosql db 数据库
  | table schema query row collection
files: filesystem file-system directory folder zip unzip gzip tar dropbox 文件 | file path archive
code: >-
  git github gitlab commit repository repo compiler compile lint linter eslint ruff refactor debugger
  decompile disassemble codebase source-code pull-request npm pypi maven sdk lsp ast unit-test
  openapi graphql programming developer typescript javascript rust 代码
  | code branch function package dependency python library documentation docs diff component debug
system: shell terminal ssh bash powershell operating-system cpu clipboard applescript tmux desktop execute-command | command process system
data: csv json yaml xml toml dataframe pandas parquet jq jsonpath analytics etl | dataset data statistics column
charts: chart plot diagram mermaid graphviz plantuml flowchart histogram vega mindmap mind-map echarts 图表 | visualization graph axis
text: >-
  translate translation dictionary spelling spellcheck grammar synonym thesaurus regex slugify
  pinyin unicode emoji readability word-count lorem uppercase lowercase base64 翻译
  | text word string definition encode decode sentence
maths: >-
  math maths mathematics calculator arithmetic algebra calculus equation matrix integral
  derivative sympy factorial multiply subtract divide sqrt trigonometric prime solver theorem 计算 数学
  | calculate expression solve sum median probability
units: unit-conversion unit-converter convert-unit imperial kilogram measurement | unit celsius fahrenheit
science: >-
  chemistry chemical molecule protein gene genome physics astronomy biology periodic-table rdkit
  nasa smiles bioinformatics quantum planet | compound scientific simulation
health: health medical clinical drug patient fitness nutrition workout disease fhir | exercise
geography: >-
  geocode geocoding geography geographic geospatial gis geojson openstreetmap google-maps
  municipality geolocation 地图 | map coordinate latitude longitude country distance
weather: weather forecast climate humidity precipitation air-quality meteorological 天气 | temperature temp wind rain
travel: >-
  travel flight hotel airbnb airport airline railway bus transit itinerary tourism trip metro 航班 酒店
  | route station booking train
calendar: calendar ical ics caldav holiday appointment rrule lunar 日历 | event meeting schedule
time: timezone time-zone datetime current-time clock cron timer utc 时间 | time date timestamp
notes: note memory obsidian notion notebook knowledge-graph zettelkasten remember memo 笔记 记忆 | recall vault knowledge journal
tasks: task todo todoist kanban jira trello asana sprint backlog reminder checklist 任务 | project priority ticket
finance: >-
  finance financial stock ticker invoice bookkeeping ledger tax loan mortgage currency exchange-rate
  payment trading dividend forex crypto cryptocurrency blockchain bitcoin ethereum solana defi wallet
  stablecoin nft 股票 | price market budget bank portfolio transaction
business: crm salesforce hubspot shopify ecommerce shop shopping cart erp | customer product deal company sales order
media: >-
  video audio music ffmpeg youtube spotify podcast movie photo subtitle svg png midi speech meme
  radio image drawing 视频 图片 | canvas color transcript picture media
games: game gaming chess dice poker steam minecraft dota pokemon sudoku puzzle tarot trivia rpg 游戏 | player match card
news: news headline rss hacker-news 新闻 | article feed story trending
search: >-
  web-search search-the-web search-engine duckduckgo bing brave searxng tavily wikipedia arxiv pubmed scholar doi
  crossref medrxiv biorxiv paper citation 搜索 | search research academic book literature
web: >-
  browser playwright puppeteer selenium scrape scraper crawl webpage web-page website 网页
  | fetch html url web click navigate screenshot http
messaging: email gmail slack discord telegram whatsapp sms smtp imap twitter tweet mail 邮件 | message chat channel send inbox
cloud: aws azure gcp kubernetes docker terraform cloudflare s3 helm serverless vercel | cloud deploy container cluster
security: >-
  security vulnerability cve malware pentest osint nmap whois encrypt decrypt forensic exploit
  threat cryptography 安全 | hash scan password certificate dns
reasoning: thinking reasoning argumentation prolog mental-model | thought hypothesis logic
ai: llm hugging-face huggingface machine-learning embedding inference ollama fine-tune neural | prompt
education: anki flashcard quiz lesson education student curriculum tutor | course study
food: recipe meal restaurant cooking cocktail ingredient food 菜谱 | dish
