# Words that tell the masker what stands beside them. Each is a regular expression with no space in
# it, where `_` stands for a space, a dash or nothing. They match whole words, in any letter case.

# What a value is, by the nearest of these before it.
public: >-
  orders? invoices? tickets? tracking parcels? packages? shipments? skus? isbn ean upc gtin asin
  barcode ref\.? reference serial commits? sha hash checksum build transactions? txn part timestamp
  epoch since version release firmware v\.? booking reservation confirmation flight case claim issue pr
  receipt item product model batch lot job run po rma coupon promo voucher port room row line
  seed branch tag quantity qty total amount balance limit size
  bestell\w* auftrag\w* rechnung\w* sendung\w* artikel\w* buchung\w* vorgang\w* paket
  pedido factura seguimiento reserva referencia paquete commande facture colis suivi réservation
  référence ordine fattura encomenda fatura bestelling factuur 订单 单号 工单 发票 快递 运单 航班 版本
phone: >-
  (?:tele)?phone ph tel mob mobile cell call text dial ring fax sms whatsapp reach landline
  (?:my|his|her|their|new|contact)_(?:number|no) telefon\w* handy\w* \w*rufnummer ruf teléfono
  móvil celular llám\w+ llam\w+ téléphone tél portable (?:r?appel)\w+ telefone cellulare
  电话 手机 座机 拨打 致电 联系方式
card: >-
  cards? visa amex mastercard ending ends_(?:in|with) last_(?:four|4) exp expiry \w*karte\w*
  tarjeta carte carta cartão 卡 尾号
US id: ssn social_security social
number: >-
  accounts? acct acc a/c iban routing sort_code bsb checking savings passport licen[cs]e dl nhs ni
  nino insurance sin tin ein itin tfn utr pps\w? tax\w* aadhaa?r pan nric medica(?:re|id) mrn
  (?:national|state|government|citizen|voter|resident|personal|my|his|her)_id id_card identity
  (?:customer|client)_(?:number|no) medical_record
  patient member(?:ship)? policy employee student badge loyalty frequent_flyer plate
  ext extension konto\w* \w*ausweis\w* reisepass\w* passnummer steuer\w* \w*versicher\w+ führerschein\w*
  kundennummer cuenta dni nie nif curp rfc rut cédula pasaporte seguridad_social compte rib passeport
  sécu sécurité_sociale permis conto codice_fiscale passaporto conta cpf rg passaporte bsn rekening\w*
  账号 账户 帐号 身份证 护照 社保 驾照 工号 学号 qq
postcode: >-
  zip(?:_code)? post(?:al)?_code eircode plz postleitzahl código_postal code_postal cp cep 邮编
birth date: >-
  born (?<=\()b\. birth\w* dob d\.o\.b b'?day geb geboren geburts\w+ nací nacid[oa] nació nacimiento cumpleaños
  née? naissance anniversaire nat[oa] nascita nasci\w* geboorte\w+ 生日 出生 生于
pin: >-
  pin cvv2? cvc otp (?:security|door|gate|alarm|access|verification|2fa|backup|recovery|entry)_code
  geheimzahl prüfziffer 验证码
password: >-
  \w*pass(?:word|code|phrase)s? (?<!/)passwd pwd? pass(?=["']?[:=]|.is\b|.\S*\d\S*[a-z!]|.[a-z]\S*\d)
  (?:security|secret)_answer (?:seed|recovery)_phrase \w*passwort \w*kennwort contraseña clave
  mot_de_passe mdp senha wachtwoord 密码 口令
token: api_key keys? bearer token secret credentials? creds \w*schlüssel clé 密钥 令牌
user name: >-
  user_(?:name|id)? login log(?:ged|ging)?_?(?:in|on)_(?:as|with) sign(?:ed)?_in_(?:as|with) handle
  alias nick(?:name)? screen_name gamer_?tag github gitlab insta(?:gram)? ig twitter tiktok discord
  telegram skype venmo snapchat reddit slack steam xbox psn go_by \w*nutzer(?:name)? usuari[oa] utilisateur identifiant
  pseudo utente usuário gebruikersnaam 用户名 微信
address: >-
  address addr li(?:ve|ves|ving) moved? moving ship(?:ped|ping)? deliver\w* sen[dt] mail located home
  \w*adresse anschrift wohn\w+ liefer\w+ schick\w* dirección domicilio viv[oe] env[ií]\w+ habite
  livr\w+ envo\w+ indirizzo abito endereço moro adres woon

# These may stand between such a word and its value. After a public one, only the first list may.
numbering: numbers? num no nr n° nº ids? code is was are nummer ist lautet número es el numéro est
fillers: >-
  name is was are reads should be to as now it s its my the new old current temp temporary
  confirm(?:ation)? again hash access key digits in with ist auf es est de é è
# "The password is ..." may go on with one of these, which is no password.
states: >-
  \w+(?:ed|ing) wrong incorrect invalid valid correct empty blank weak strong long short bad fine ok
  okay broken lost forgotten due gone unknown null true false same different secure right reset set
  falsch abgelaufen ungültig incorrect[ae] expiré

titles: >-
  mr mrs ms miss mx dr prof doctora dra herrn? frau sr sra srta señora? doña mme mlle madame monsieur signora?
# A word that could be a name is one after these.
introductions: >-
  name(?:_is|'?s)? surname named called i'?m i_am this_is dear attn cc regards cheers thanks tell ask
  ping remind invite txt message notify email text call contact customer client patient employee colleague coworker
  recipient passenger cardholder boss manager wife husband partner son daughter mother father mum mom
  dad brother sister friend heiße \w+name bin kund(?:e|in) soy llamo nombre apellido cliente suis
  m'appelle nom sono chiamo nome sou
particles: van von de der den da das do dos del della di du la las le los bin binti ibn al el ter
# A name after one of these is a place's.
locatives: in en em near nach

# Characters that are common in Chinese given names.
given names: >-
  伟芳娜敏静丽强磊军洋勇艳杰娟涛超秀霞刚桂英华玉萍红玲芬燕彬鹏辉斌宇浩凯俊帆旭宁龙欣婷雪琳晶倩颖慧
  莹璐瑶怡佳嘉思远博文志建国海晓梦雨涵轩梓睿泽晨昊妍琪诗雅婉淑美兰凤梅云莉丹峰波鑫亮飞家瑋偉麗傑

streets: >-
  street avenue ave road rd boulevard blvd lane ln terrace crescent parkway pkwy highway hwy mews
  gardens nagar marg
# These are other things too, so the model or a word before the number must speak for an address.
unsure streets: >-
  st drive dr court ct way place pl square sq close circle cir trail row hill park green grove walk
  rise view loop quay parade plaza alley heights ring weg platz allee
streets first: >-
  rue avenue av avda avenida boulevard bd chemin impasse allée quai place route calle c/ carrer
  carrera paseo plaza camino via viale piazza corso rua travessa praça alameda jalan ulica ul
street endings: straße strasse str weg platz allee gasse damm ufer straat laan gracht plein gatan vägen vej
units: >-
  apt apartment suite ste unit flat floor fl level room blk block building bldg house plot sector
  district number no nr p\.?o\.?_box postfach wohnung whg og piso puerta depto dpto apto col colonia
  appartement appt étage bât bis

at: at arroba arobase chiocciola
dot: dot punkt punto point ponto
signs: underscore dash hyphen plus unterstrich minus bindestrich guion(?:_bajo)? tiret
digits: >-
  zero oh one two three four five six seven eight nine double triple null eins zwei drei vier fünf
  sechs sieben acht neun cero uno dos tres cuatro cinco seis siete ocho nueve
ordinals: >-
  first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \w+teenth
  twentieth thirtieth
currencies: usd eur gbp chf cny inr jpy dollars? euros? pounds? yen rupees? pesos? bytes? rows units ms
