# Everyday English and Chinese words for what tools do and handle, as regular expressions parted
# by "|". English ones match whole words. A word that is not here still matches itself, in any
# inflection. All that rests on this file is a doubt, never a certain fault.

# What a request may tell a tool to do, beyond reading.
actions:
  create: >-
    create|add|make|insert|write|save|store|record|append|note|remember|enter|put|log|start|link|
    jot|register|set up|spin up|branch|connect|keep a note|
    [新创]建|建[一个立]|添加|新增|追加|插入|录入|加[上一个入到进条]|记[一下住条上到]|写[入到进上一个]|保?存[到下进为成一]|开一?个
  change: >-
    update|set|change|edit|replace|mark|fix|correct|raise|lower|increase|reduce|cancel|swap|bump|
    adjust|modify|overwrite|
    改[成为到一掉]|更新(?!的|时间)|替换|换成|设[为成置]|标记?[为成]|调[整到成高低]|[涨降][到价]|取消掉|覆盖
  delete: delete|remove|drop|forget|erase|wipe|purge|unlink|get rid of|take away|删|[去忘清]掉|[移清]除|忘记
  move: move|rename|relocate|[移挪搬][到动进去至]|重命名|改个?名|更名
  switch: switch|check ?out|切换?[到回去]|检出
  stage: stage|staging area|(?<![已未没经消])暂存(?![区的了过])|[加放][到入进]暂存区
  unstage: unstage|取消暂存|撤[出销回].{0,6}暂存|移出暂存|暂存.{0,8}撤
  commit: commit|提交(?=一下|吧|[，,].{0,4}(?:说明|信息|消息|备注))|(?<=[请我])提交(?!的|了|过)

# Verbs that ask to be told something.
reads: >-
  show|list|tell|give|get|read|find|search|look|see|view|display|print|open|check|count|fetch|pull up|
  bring up|know|compare|convert|describe|preview|recall|remind me|work out|calculate|hear|diff|cat|
  看|列[出一]|查|搜|找|读|显示|告诉|给我|打开|比较|对比|换算|统计|算

topics:
  directory: director(?:y|ies)|folders?|dirs?|文件夹|目录
  file: files?|文件(?!夹)
  content: contents?|says?|text|lines?|read|written|内容|写了|写的|[\d一两三四五几]行|读
  info: >-
    info|information|metadata|permissions?|last (?:modified|changed|edited|accessed)|how (?:big|large)|
    权限|元数据|属性|修改时间|多大
  size: sizes?|how (?:big|large)|bytes|biggest|largest|space|大小|多大|体积
  tree: tree|recursive(?:ly)?|nested|hierarchy|sub-?(?:folders?|director\w+)|layout|树|层级|递归
  search: search\w*|find|look for|mentions?|matching|搜|查?找|提到|匹配
  allowed: allowed|access|permitted|允许|访问
  multiple: multiple|several|together|at once|in one go|一起|一次性
  media: media|images?|photos?|pictures?|audio|图片|音频
  current: current(?:ly)?|now|at the moment|time is it|现在|当前|此刻|目前
  convert: convert\w*|换算|转换
  time: times?|clocks?|时间|几点
  diff: diffs?|differ\w*|compar\w+|changes|edits|差异|区别|改动|对比|比较|改了
  unstaged: >-
    unstaged|not (?:yet |been )*staged|(?:have|has|are|is)n.t (?:yet |been )*staged|
    [未没]有?暂存
  staged: staged|staging|about to commit|next commit|暂存
  status: status|state|untracked|which files|状态|未跟踪|哪些文件
  log: logs?|history|commits|committed|历史|日志|(?:哪些|[次条个些]|的)提交|提交记录
  commit: commit|revision|tag(?:ged)?|提交|标签
  branch: branch(?:es)?|分支
  table: tables?|表(?![示明达])
  schema: schema|columns?|fields?|structure|describe|字段|结构|哪些列
  query: query|how many|count|total|rows?|average|多少|几[个笔条位家]|总|平均
  relation: relations?(?:hips?)?|links?|connections?|关系|关联
  observation: observations?|notes?|facts?|备注|观察|笔记|这条
  entity: entit(?:y|ies)|entry|entries|nodes?|person|people|实体|条目|节点
  entire: entire(?:ly)?|everything|whole|completely|altogether|整个|全部|彻底
  memory: memory|knowledge graph|remember|know about|记忆|知识图谱|记得
  insight: insights?|memo|findings?|洞察|备忘录|结论
  price: prices?|priced|costs?|价|多少钱
  stock: stock|inventory|库存
  customer: customers?|clients?|客户|顾客
  order: orders?|订单
  product: products?|产品|商品
  supplier: suppliers?|vendors?|供应商
  city: city|cities|城市
  preview: preview|dry.?run|without (?:saving|changing|applying)|预览

# Jobs that take a tool of their own. One that no mounted tool speaks of is out of reach.
jobs:
  send: send|e-?mail|slack|sms|notify|text (?:him|her|them)|发[送给一封条个邮消短]|邮件|短信|通知
  phone: phone|ring|dial|打个?电话
  print: printer|打印
  schedule: calendar|schedule|book|alarm|timer|remind me (?:at|to|in)|日历|日程|闹钟|提醒|预[订约]
  weather: weather|forecast|sun ?(?:set|rise)s?|天气|日[出落]
  web: web|internet|online|news|website|google|网[上页站]|新闻
  upload: push|upload|download|publish|deploy|pull request|clone|sync|推[送到]|上传|下载|发布|部署|同步
  merge: merge|rebase|cherry-pick|stash|revert|amend|undo|restore|合并|变基|回滚|恢复
  run: run|executable|install|restart|reboot|运行|执行|安装|重启
  compress: compress|zip|unzip|encrypt|压缩|解压|加密
  draw: chart|plot|draw|图表|画
  share: share|forward|post (?:it|this|that|the)|tweet|分享|转发
  permit: chmod|chown|read-only|grant|revoke|授权|只读
  pay: pay|refund|charge|buy|付款|退款|支付|购买

# Large cities that no timezone is named for.
zones:
  Asia/Kolkata: Mumbai|(?:New )?Delhi|Bangalore|Bengaluru|Chennai|Pune|孟买|新德里|班加罗尔
  Asia/Shanghai: Beijing|Shenzhen|Guangzhou|Hangzhou|Chengdu|深圳|广州|杭州|成都
  Asia/Tokyo: Osaka|Kyoto|大阪|京都
  Asia/Dubai: Abu Dhabi|阿布扎比
  America/Los_Angeles: San Francisco|Seattle|Las Vegas|旧金山|西雅图
  America/New_York: Boston|Miami|Atlanta|Philadelphia|波士顿|迈阿密
  America/Chicago: Houston|Dallas|Austin|休斯[敦顿]
  America/Sao_Paulo: São Paulo|Rio de Janeiro|里约
  Europe/Berlin: Munich|Frankfurt|Hamburg|慕尼黑|法兰克福
  Europe/London: Edinburgh|Manchester|爱丁堡
  Europe/Madrid: Barcelona|巴塞罗那
  Europe/Rome: Milan|米兰
  Europe/Zurich: Geneva|日内瓦
  Africa/Johannesburg: Cape Town|开普敦
  Pacific/Auckland: Wellington|惠灵顿
