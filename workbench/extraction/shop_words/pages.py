"""Labels, section headings and the titles of pages that are not products."""

from workbench.extraction.shop_words import Phrases

_SKU = """
    sku, sku code, sku id, sku no, item no, item number, item code, item id, item #, item#, product code, product id
    product no, product number, product #, article no, article number, article code, art. no, art no, art.no, stock code
    stock no, stock number, catalog number, catalogue number, catalogue no, cat. no, cat no, web code, web id
    listing id, post id, ad id, order code, artikelnummer, artikel-nr, artikelnr, artikel nr, art.-nr, art.nr, art. nr
    art-nr, art nr, artnr, bestellnummer, bestell-nr, best.-nr, produktnummer, produkt-nr, anzeigen-id, artikelcode
    productcode, productnummer, ugs, code article, code produit, référence produit, référence interne, réf. produit
    réf. article, numéro d'article, n° d'article, código de producto, código del producto, código de artículo
    número de artículo, código do produto, referência produto, cód. produto, codice articolo, codice prodotto, cod. art
    cod. articolo, cod. prodotto, numero articolo, varenummer, varenr, produktnr, produktkod, tuotenumero, tuotekoodi
    tootekood, produkta kods, preces kods, artikuls, prekės kodas, produkto kodas, kod produktu, kod towaru
    nr katalogowy, numer katalogowy, nr produktu, numer artykułu, kód zboží, kód tovaru, katalogové číslo
    katalógové číslo, číslo produktu, obj. číslo, objednací kód, cikkszám, termékkód, cod produs, cod articol
    šifra artikla, šifra proizvoda, šifra izdelka, ürün kodu, stok kodu, ürün no, ilan no, κωδικός προϊόντος, артикул
    арт, код товара, код товару, код продукта, номер товара, номер объявления, кат. номер, код на продукта
    продуктов код, מק"ט, מק״ט, מקט, קוד מוצר, קוד פריט, מספר פריט, رمز المنتج, رقم المنتج, كود المنتج, رقم الصنف
    کد محصول, کد کالا, شناسه محصول, รหัสสินค้า, mã sản phẩm, mã sp, mã hàng, kode produk, 商品番号, 商品コード
    product sku, item sku, sku number, sku #, stock #, catalog #, catalog no, product ref, product reference, item ref
    style code, style number, web #, internet #, online id, listing number, ad number, artikel-id
    artikelkennung, produkt-id, bestellnr, réf. interne, référence article, numéro de produit
    n° de produit, n° article, referencia del producto, ref. del producto, cód. del producto, cód. do produto
    código interno, id del producto, id do produto, n.º de artículo, id prodotto, bestelcode, art.nummer, tuotenro
    id produktu, kód výrobku, objednací číslo, číslo zboží, číslo artiklu, kataloški broj, broj artikla, id товара
    код изделия, номер артикула, артикул товара, артикул товару, каталожен номер, 商品id, 注文コード, 申込番号, 제품코드
    商品管理番号, 品番, 商品编号, 商品编码, 货号, 商品編號, 商品貨號, 貨號, 品號, 상품코드, 상품번호
"""
# Also the start of longer labels, or used for the maker's number.
_WEAK_SKU = """
    ref, reference, referencia, referenz, referentie, riferimento, rif, code, cod, código, codice, kod, kods, kodas
    kood, indeks, symbol, šifra, κωδικός, код, id, item, article, art, style, style no, style #
"""
_BRAND = """
    brand, manufacturer, marke, hersteller, marque, fabricant, marca, fabricante, produttore, merk, märke, varumärke
    mærke, merke, merkki, tuotemerkki, kaubamärk, tootja, zīmols, ražotājs, gamintojas, marka, producent, značka
    výrobce, výrobca, gyártó, producător, brend, μάρκα, бренд, производитель, виробник, марка, מותג, יצרן, الماركة
    العلامة التجارية, برند, แบรนด์, ยี่ห้อ, thương hiệu, merek, ブランド, メーカー, 品牌, 브랜드
"""
SKU_LABEL, WEAK_SKU_LABEL, BRAND_LABEL = Phrases(_SKU), Phrases(_WEAK_SKU), Phrases(_BRAND)
ANY_LABEL = Phrases(_SKU, _WEAK_SKU, _BRAND)
# In front of "code", these make it a voucher's or the maker's.
PROMOTION = Phrases("""
    use, with, promo*, coupon, voucher, discount, off, zip, post*, bar, colour, color, manufacturer, supplier, mit
    rabatt*, gutschein*, avec, con, com, met, промо*, штрих
""")

# Headings of pages that show amounts and sell no product.
NOT_SELLING = Phrases("""
    wishlist, my wishlist, search results, thank you for your order, order confirmation, shipping, shipping rates
    shipping policy, delivery information, versandkosten, versand, frais de livraison, gastos de envío
    cart, your cart, shopping cart, your shopping cart, basket, your basket, shopping basket, your bag, shopping bag
    checkout, warenkorb, ihr warenkorb, panier, votre panier, carrito, cesta, carrinho, carrello, winkelwagen, varukorg
    koszyk, košík, sepetim, корзина, кошик, סל קניות, سلة التسوق, ショッピングカート, 购物车, 購物車, 장바구니
""")

OTHER_PRODUCTS = Phrases("""
    related, similar, also like, also love, also bought, also viewed, also need, might like, may like, recommended for
    recommendations, we recommend, recently viewed, bought together, frequently, customers who, complete the look
    pairs well, goes well, more from, other products, other items, best sellers, bestsellers, popular products
    accessories, add-ons, add ons, ähnliche*, auch gefallen, auch interessieren, kauften auch, zuletzt angesehen
    zubehör, passend dazu, dazu passt, empfehlungen, similaires, aimerez, également, associés, récemment, accessoires
    même catégorie, relacionad*, similares, también, semelhantes, também, correlati, simili, anche, accessori
    gerelateerde, vergelijkbare, ook leuk, anderen bekeken, liknande, relaterade, lignende, relaterede, relaterte
    tillbehör, samankaltai*, sarnased, seotud, līdzīg*, varētu patikt, panašios, podobn*, polecane, polecamy
    související, súvisiace, příslušenství, príslušenstvo, hasonló, kapcsolódó, similare, slični, benzer, ilgili ürünler
    σχετικά, παρόμοια, похожие, рекомендуем, также, с этим товаром, вы смотрели, сопутствующие, аксессуары, схожі, також
    подобни, דומים, קשורים, נוספים, مشابهة, ذات صلة, قد يعجبك, مرتبط, ที่เกี่ยวข้อง, ที่คล้าย, liên quan, tương tự
    zusammen gekauft, achetés ensemble, comprados juntos, comprati insieme, samen gekocht, köps tillsammans
    kupowane razem, birlikte satın alınan*, покупают вместе, 一緒に購入, 一起购买, 一起購買, 함께 구매
    terkait, serupa, 関連商品, おすすめ, こちらも, 相关, 推荐, 相關, 推薦, 관련, 추천
""")

NOT_FOUND = Phrases("""
    not found, error 404, 404 error, 404 page, cannot be found, can't be found, could not be found, couldn't find
    can't find, could not find, cannot find, does not exist, doesn't exist, no longer exists, page unavailable
    page is missing, nicht gefunden, existiert nicht, fehler 404, introuvable, non trouvé*, n'existe pas, n'existe plus
    erreur 404, no encontrad*, no se encontró, no se ha encontrado, no existe, não encontrad*, não existe, non trovat*
    non esiste, niet gevonden, bestaat niet, hittades inte, kunde inte hittas, ikke fundet, ikke funnet, finnes ikke
    ei löytynyt, ei löydy, ei leitud, nav atrasta, nerastas, nie znaleziono, nie istnieje, nie została znaleziona
    nenalezen*, nenájden*, neexistuje, nem található, nu a fost găsit*, nije pronađen*, bulunamadı, δεν βρέθηκε
    не найден*, не существует, ошибка 404, не знайден*, не е намерен*, לא נמצא*, غير موجود*, لم يتم العثور, یافت نشد
    پیدا نشد, ไม่พบ, không tìm thấy, tidak ditemukan, 見つかりません, 存在しません, 未找到, 找不到, 不存在, 찾을 수 없*
    존재하지 않*
    can not be found, couldn't be found, cannot be located, nicht finden, gibt es nicht, pas trouvé, pas pu trouver
    no encontramos, no pudimos encontrar, no hemos encontrado, não encontramos, não foi encontrad*, non abbiamo trovato
    non è stata trovata, niet vinden, finns inte, inte hitta, findes ikke, ikke finde, ikke finne, nie znaleźliśmy
    nebyla nalezena, sa nenašla, nu există, ne postoji, ne obstaja, не існує, 見つかりませんでした
""")

FAILURE = Phrases("""
    went wrong, error page, server error, error occurred, error has occurred, unexpected error, application error
    service unavailable, bad gateway, gateway timeout, technical difficulties, technical problem*, try again later
    under maintenance, for maintenance, be right back, schiefgelaufen, schief gelaufen, schiefgegangen, fehlerseite
    fehler aufgetreten, fehler ist aufgetreten, serverfehler, technische störung, wartungsarbeiten, erreur est survenue
    erreur s'est produite, erreur interne, erreur serveur, page d'erreur, mal passé, problème technique, en maintenance
    salió mal, salido mal, ido mal, ocurrido un error, ocurrió un error, producido un error, error interno
    página de error, en mantenimiento, deu errado, correu mal, ocorreu um erro, erro interno, página de erro
    em manutenção, andato storto, verificato un errore, errore interno, pagina di errore, in manutenzione, misgegaan
    ging iets mis, iets mis gegaan, fout opgetreden, foutpagina, gick fel, gått fel, fel uppstod, gik galt, gikk galt
    opstod en fejl, oppstod en feil, meni pieleen, meni vikaan, tapahtui virhe, läks valesti, poszło nie tak
    wystąpił błąd, błąd serwera, przerwa techniczna, se pokazilo, sa pokazilo, došlo k chybě, nastala chyba
    hiba történt, a apărut o eroare, pošlo po zlu, došlo je do greške, hata oluştu, ters gitti, yanlış gitti
    πήγε στραβά, παρουσιάστηκε σφάλμα, пошло не так, произошла ошибка, ошибка сервера, технические работы
    пішло не так, сталася помилка, възникна грешка, משהו השתבש, אירעה שגיאה, حدث خطأ, خطایی رخ, เกิดข้อผิดพลาด
    xảy ra lỗi, lỗi xảy ra, terjadi kesalahan, エラーが発生, 問題が発生, システムエラー, メンテナンス中, 出错了
    try again, versuchen sie es, versuche es, réessaye*, inténtalo, inténtelo, tente novamente, riprova*, probeer het
    försök igen, prøv igjen, prøv igen, yritä uudelleen, spróbuj ponownie, zkuste to, tekrar deney*, попробуйте позже
    chwilowy problem, problema técnico, problema tecnico, technisches problem, technisch probleem, tekniskt fel
    发生错误, 系统繁忙, 發生錯誤, 오류가 발생, 문제가 발생
""")
# How a page begins that has nothing to show.
REGRET = Phrases("""
    oops*, ooops*, whoops, uh oh, uh-oh, oh no, sorry, we're sorry, hoppla, huch, ups, upps, oh nein, entschuldigung
    es tut uns leid, oups, zut, désolé*, vaya, uy, lo sentimos, ops, opa, desculpe, lamentamos, ci dispiace, spiacenti
    siamo spiacenti, oeps, helaas, hoppsan, tyvärr, beklager, hovsa, oi, hups, pahoittelut, vabandust, atvainojiet
    atsiprašome, przepraszamy, niestety, jejda, omlouváme, bohužel, ľutujeme, hoppá, sajnáljuk, ne pare rău, nažalost
    üzgünüz, hay aksi, ωχ, λυπούμαστε, ой, упс, извините, к сожалению, на жаль, вибачте, съжаляваме, אופס, מצטערים
    عذرا, ขออภัย, rất tiếc, maaf, 申し訳, お探しの, 抱歉, 很抱歉, 哎呀, 죄송*
""")
# What a page that has nothing to sell speaks of.
PAGE_ITSELF = Phrases("""
    this page, the page, that page, that link, this link, the link, diese seite, die seite, der link, dieser link
    cette page, la page, ce lien, esta página, la página, a página, el enlace, este enlace, o link, questa pagina
    la pagina, il link, deze pagina, de pagina, de link, sidan, länken, siden, lenken, linket, sivu, sivua, strona
    strony, stránka, stránku, odkaz, oldal, pagina, stranica, sayfa*, σελίδα, страниц*, ссылка, сторінк*, ページ, 页面
    頁面, 페이지
""")
# As a whole title, or a whole part of one.
ERROR = Phrases("""
    error, fehler, erreur, erro, errore, fout, fel, fejl, feil, virhe, viga, kļūda, klaida, błąd, chyba, hiba, eroare
    störung, storing, panne, awaria, výpadek, driftstörning, сбой
    greška, napaka, hata, σφάλμα, ошибка, помилка, грешка, שגיאה, خطأ, خطا, ข้อผิดพลาด, lỗi, エラー, 错误, 錯誤, 오류
""")

# The bar above a list of products.
SORTING = Phrases("""
    sort:, sort by, sorted by, order by:, default sorting, sortieren, sortierung, sortiert nach, trier par, tri par
    ordenar por, ordenar:, ordenado por, ordenação, classificar por, ordina per, ordinamento, sorteer op, sorteren
    sortera, sorter efter, sorter etter, sortering, järjestä, lajittele, sorteeri, kārtot, rikiuoti, rūšiuoti, sortuj
    sortowanie, řadit, seřadit, řazení
    zoradiť, rendezés, sortează, ordonează, sortiraj, razvrsti, sırala*, ταξινόμηση, сортиров*, сортув*, сортирай
    подреди, מיון, מיין לפי, ترتيب حسب, رتب حسب, مرتب سازی, เรียงตาม, sắp xếp, urutkan, 並び替え, 並べ替え, 並び順
    表示順, 排序, 정렬
""")
# With a number, these count a list's products.
RESULTS = Phrases("""
    results, products, items, ergebnisse, suchergebnisse, treffer, produkte, artikel, résultats, produits, articles
    resultados, productos, artículos, produtos, itens, risultati, prodotti, articoli, resultaten, producten, artikelen
    produkter, resultat, resultater, träffar, varer, tuotetta, tulosta, toodet, produktów, produkty, wyników, produktů
    produktov, výsledků, termék, találat, produse, rezultate, proizvoda, izdelkov, ürün, sonuç, προϊόντα, αποτελέσματα
    товаров, товара, результатов, товарів, продукта, מוצרים, תוצאות, منتجات, نتائج, sản phẩm, kết quả, 件中, 検索結果
    件商品, 个结果, 개의 상품, 검색결과
""")

BLOCKED = Phrases("""
    access denied, access to this page has been denied, access blocked, access restricted, forbidden, request blocked
    request rejected, request unsuccessful, been blocked, just a moment, one more step, attention required, captcha
    robot check, are you a robot, not a robot, robot or human, are you human, are a human, you are human
    human verification, security check, security checkpoint, checking your browser, verifying your browser
    unusual traffic, too many requests, pardon our interruption, enter the characters, bot detection, bot verification
    ddos*, enable js and disable, enable javascript and cookies, zugriff verweigert, sicherheitsüberprüfung
    kein roboter, nur einen moment, accès refusé, pas un robot, un instant, acceso denegado, un momento, acesso negado
    accesso negato, toegang geweigerd, åtkomst nekad, odmowa dostępu, přístup odepřen, erişim engellendi
    доступ запрещен, доступ ограничен, не робот, проверка браузера, доступ заборонено, הגישה נדחתה, تم رفض الوصول
    アクセスが拒否, アクセスが制限, 访问被拒绝, 安全验证, 人机验证, 拒絕存取, 접근이 거부*
""")

CONSENT = Phrases("""
    use cookies, uses cookies, accept cookies, about cookies, cookie settings, cookie preferences, cookie notice
    cookie choices, verwenden cookies, verwendet cookies, cookie-einstellungen, cookie-hinweis, des cookies
    utilizamos cookies, usamos cookies, utilizza cookie, gebruiken cookies, plików cookie, файлы cookie
    consent, before you continue, your privacy, privacy settings, privacy preferences, privacy choices
    age verification, verify your age, confirm your age, are you over, are you 18, are you 21, bevor sie fortfahren
    bevor du fortfährst, einwilligung, zustimmung, datenschutzeinstellungen, privatsphäre, altersprüfung
    avant de continuer, consentement, votre vie privée, antes de continuar, consentimiento, tu privacidad, su privacidad
    consentimento, sua privacidade, prima di continuare, consenso, la tua privacy, voordat je verdergaat, toestemming
    samtycke, samtykke, eväste*, twoją prywatność, twoja prywatność, souhlas, çerez*, согласие
""")
# What a consent wall talks about, and the captions of its buttons.
TRACKING = Phrases("""
    cookie*, tracking, tracker*, traceurs, advertising, ads, werbung, werbefrei, publicité*, publicidad*, pubblicità
    advertenties, annonser, annoncer, kakor, informasjonskapsler, eväste*, mainon*, reklam*, sütik*, çerez*, реклам*
    spårning, sporing, seuranta*, śledzeni*, sledován*, suivi publicitaire, rastreadores, rastreio, rastreo
    tracciamento, profilazione
    anuncios, anúncios, annunci, publicidade, volgcookies, werbetracking, werbecookies, reclame, hirdetés*, 広告, 广告
    куки, クッキー, 쿠키
""")
ACCEPT = Phrases("""
    accept*, agree, allow all, consent, akzeptier*, zustimmen, einverstanden, einwilligen, acept*, aceit*, concordo
    accett*, acconsent*, akkoord, godkänn*, godta*, tillad, hyväksy*, nõustu*, akceptuj*, zgadzam, souhlasím, přijmout
    súhlasím, elfogad*, prihva*, kabul, αποδοχή, принять, принимаю, согласен, прийняти, приемам, אישור, موافق
    toestaan, toelaten, erlauben, zulassen, autoriser, permitir, consenti, tillåt, zezwól, povolit, 同意, 동의
""")
LOGIN = Phrases("""
    log in, login, log on, sign in, sign-in, signin, password, members only, anmelden, anmeldung, einloggen, passwort
    connexion, se connecter, connectez-vous, identifiez-vous, mot de passe, iniciar sesión, inicia sesión, contraseña
    iniciar sessão, entrar, accedi, inloggen, aanmelden, logga in, log ind, logg inn, kirjaudu*, zaloguj*, logowanie
    přihlášení, prihlásenie, bejelentkezés, autentificare, giriş yap, üye girişi, σύνδεση, вход, войти, авторизация
    вхід, התחברות, تسجيل الدخول, เข้าสู่ระบบ, đăng nhập, ログイン, 登录, 登入, 로그인
""")
