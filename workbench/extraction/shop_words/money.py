"""Signs that a number is money. A sign never names a currency, but it can rule one out."""

from workbench.extraction.shop_words import word_set

_DOLLARS = (
    "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU BRL DOP CUP JMD TTD BBD BSD BZD BMD KYD XCD FJD NAD BND GYD SRD "
    "LRD SBD MOP NIO CVE TOP WST ZWL ZWG AWG ANG XCG PAB"
)

# The codes that a sign can stand for, then its spellings.
_SPELLINGS = {
    _DOLLARS: "$ ＄ pesos dólares dollars",
    "USD": "US$ U$S U$ 美元",
    "CAD NIO": "C$ CA$ CDN$",
    "AUD": "A$ AU$",
    "NZD": "NZ$",
    "SGD": "S$ SG$",
    "HKD": "HK$ 港元 港幣",
    "TWD": "NT$ 新台幣",
    "MXN": "MX$ Mex$",
    "BRL": "R$ reais",
    "EUR": "€ Eur eur Euro euro euros Euros EURO евро євро ευρώ eiro euroa eurot eura eurų evrov يورو",
    "GBP EGP GIP FKP SHP LBP SYP SDG SSP": "£ ￡",
    "JPY CNY": "¥ ￥",
    "JPY": "円 yen 日元",
    "CNY TWD HKD MOP": "元 RMB",
    "KRW": "₩ ￦ 원",
    "INR PKR LKR NPR MUR SCR": "₹ ₨ Rs Rs. रु रु. रुपये रुपए rupees Rupees",
    "RUB BYN": "₽ руб руб. Руб Руб. рублей рубля р р. Р",
    "UAH": "₴ грн грн. Грн гривень гривні гривен",
    "KZT": "₸ тг тг. тенге",
    "UZS KGS TJS": "сум сўм so'm сом с с.",
    "BGN": "лв лв. lv. лева",
    "RSD MKD": "дин дин. din din. рсд ден ден. динара dinara денари",
    "PLN": "zł zl Zł ZŁ złotych",
    "CZK": "Kč kč KČ korun",
    "HUF": "Ft Ft. forint",
    "RON MDL": "lei Lei LEI лей",
    "HRK": "kn Kn",
    "BAM": "KM",
    "ALL": "Lek lek Lekë lekë Leke leke",
    "ALL HNL MDL RON LSL SZL": "L L.",
    "GTQ": "Q Q.",
    "MMK ZMW MWK PGK": "K Ks",
    "BWP PHP": "P",
    "BOB VES": "Bs Bs.",
    "LAK": "₭",
    "KHR": "៛",
    "ETB BYN": "Br",
    "TZS": "TSh Tsh",
    "UGX": "USh Ush",
    "SEK NOK DKK ISK EEK": "kr kr. Kr Kr. KR kronor kroner",
    "SEK NOK DKK EUR": ":-",
    "CHF": "SFr. sFr.",
    "CHF XOF XAF XPF RWF GNF DJF BIF CDF KMF": "Fr. F",
    "TRY": "₺ TL",
    "ILS": '₪ ש"ח ש״ח שח NIS שקלים',
    "THB": "฿ บาท บ. baht Baht",
    "VND": "₫ đ Đ d vnđ VNĐ VNđ Vnđ đồng",
    "IDR": "Rp Rp. rupiah",
    "MYR": "RM ringgit",
    "PHP": "₱ Php PhP",
    "BDT": "৳ Tk Tk. টাকা taka Taka",
    "NGN": "₦ N",
    "GHS": "₵ GH₵",
    "KES": "KSh Ksh",
    "XOF XAF": "FCFA CFA",
    "PEN": "S/ S/.",
    "PYG": "₲ Gs Gs.",
    "CRC": "₡",
    "GEL": "₾ ლარი",
    "AMD": "֏ դր. դրամ",
    "AZN": "₼",
    "AZN TMT": "ман ман.",
    "MNT": "₮",
    "SAR QAR OMR YER IRR SCR": "﷼ ريال ریال ر.س ر.س. ر.ق ر.ق. SR QR \u20c1",
    "AED MAD": "د.إ د.إ. درهم د.م. Dhs Dhs. DH Dh",
    "EGP SDG": "ج.م ج.م. جنيه E£ LE L.E L.E.",
    "DZD": "د.ج دج DA",
    "IQD": "د.ع",
    "KWD": "د.ك د.ك. KD",
    "BHD": "د.ب د.ب. BD",
    "OMR": "ر.ع ر.ع.",
    "JOD": "JD",
    "JOD AED": "د.أ د.ا",
    "TND": "د.ت DT",
    # Ten rials make a toman, so no code fits it.
    "": "تومان toman Toman",
}
CODES_OF_SIGN = {sign: frozenset(codes.split()) for codes, signs in _SPELLINGS.items() for sign in signs.split()}
CODES_OF_SIGN["R"] = frozenset({"ZAR", "NAD", "LSL", "SZL"})

# Hundredths that are written alone, as in 68¢, each with the sign of its whole unit. Cents belong to many currencies.
WHOLE_OF_HUNDREDTH = {
    **dict.fromkeys(word_set("¢ ￠ c ct ct. cts cent cents Cent centimes céntimos centavos centesimi snt senttiä")),
    **dict.fromkeys(word_set("centime céntimo cêntimos centavo senti centi centai centų centov centů sentimo")),
    **dict.fromkeys(word_set("p pence"), "£"),
    **dict.fromkeys(word_set("sen"), "RM"),
    **dict.fromkeys(word_set("สตางค์"), "฿"),
    **dict.fromkeys(word_set("אגורות אג' אג׳"), "₪"),
    **dict.fromkeys(word_set("gr gr. groszy grosze"), "zł"),
    **dict.fromkeys(word_set("öre øre"), "kr"),
    **dict.fromkeys(word_set("коп коп. kuruş paise bani ст. Rappen")),
    **dict.fromkeys(word_set("копеек копійок стотинки paisa पैसे পয়সা هللة قرش قرشا")),
}
ALSO_MEASURES = word_set("c ct ct. cts gr gr. ст.")
# Words that multiply the number before them, by their power of ten.
_MULTIPLIERS = {
    2: "百 백",
    3: """k thousand mil mila mille tsd tsd. tausend tys tys. tis. tisíc ezer bin тыс тыс. тис тис. хил. rb ribu nghìn
        ngàn ألف الف آلاف هزار אלף हज़ार हजार พัน 千 천 tusen tusind duizend tuhat tūkst. mii tisuća hiljada χιλ.
        тысяч тисяч хиляди হাজার libo""",
    4: "万 萬 만 หมื่น",
    5: "lakh lakhs lac lacs लाख লাখ লক্ষ แสน",
    6: """million millions millionen mio mio. mill. mn mln mln. millón millones milhão milhões mi milione milioni
        miljoen miljoner millioner milj. mil. milion milionů millió milyon млн млн. jt juta tr triệu مليون میلیون
        מיליון ล้าน 百万 百萬 백만 miljoonaa milionów miliony milioane milijuna miliona milijonov εκατ.
        миллиона миллионов ملايين मिलियन""",
    7: "crore crores cr cr. करोड़ কোটি 千万 千萬 천만",
    8: "億 亿 억",
    9: "billion bn mrd. mld млрд miliar milyar tỷ tỉ مليار میلیارد",
}
POWER_OF_WORD = {word: power for power, words in _MULTIPLIERS.items() for word in words.split()}

ONLY_BEFORE = frozenset({"R", "Q", "Q.", "N", "P", "RM", "Rp", "Rp.", "S/", "S/."})
USUALLY_BEFORE = frozenset("$＄£￡¥￥₹₩₱")
# Codes and signs that are also words, units or parts of model numbers: money only where they are called a price.
DOUBTFUL = word_set("""
    ALL TOP CUP PEN MAD SOS GEL BOB AMD MOP BAM RON TRY PHP R Р KM kn DA LE BD SR QR DT JD din
    L L. Q Q. K Ks P N F Br с с. d บ.
""")
# Countries whose own dollar or peso is written `$`, where an analytics snippet's default USD proves nothing.
OTHER_DOLLAR_DOMAINS = (".ca", ".au", ".nz", ".sg", ".hk", ".tw", ".mx", ".ar", ".cl", ".com.co", ".uy", ".do", ".br")


def allows(sign: str | None, written_code: str | None, code: str) -> bool:
    """Whether what is written beside an amount leaves room for a currency.

    >>> allows("$", None, "CAD"), allows("€", None, "USD"), allows("$", "AUD", "USD"), allows(None, None, "USD")
    (True, False, False, True)
    """
    return code == written_code if written_code else code in CODES_OF_SIGN.get(sign or "", (code,))
