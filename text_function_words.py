"""The words that a phrase neither starts nor ends with, in the languages other than English that we train on.

A word that is also a common noun or name (French "or" and "été", Spanish "estado") is left for the model to judge.
"""

_LISTS = {
    "de": """
        aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bereits bin bis bitte da
        dabei damit dann das dass dein dem den denn der des deshalb dessen dich die dies diese diesem diesen dieser
        dieses dir doch dort du durch ein eine einem einen einer eines er es etwa etwas euch für gegen habe haben hat
        hatte hatten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer in ins ist ja jede jeden jeder jetzt
        kann können konnte man mehr mein meine meinem meinen meiner mich mir mit muss müssen nach nichts noch nun nur
        ob oder schon sehr sei sein seine seinem seinen seiner seit sich sie sind so soll sollen sondern sowie über um
        und uns unser unsere unseren unserer unter vom von vor während war wäre waren was wegen weil welche wenn wer
        werden wie wieder will wir wird wo worden wurde würde wurden zu zum zur zwischen
    """,
    "fr": """
        à afin ai ainsi alors après au aucun aussi autre autres aux avait avant avec avez avoir avons c' ça ce cela
        celle celui ces cet cette ceux chaque chez comme comment contre d' dans de déjà depuis des dès donc dont du
        elle elles en encore entre est et étaient était être eux il ils j' je jusqu' l' la le les leur leurs lors
        lorsqu' lorsque lui m' ma mais me même mes moi mon n' ne ni nos notre nous on ont ou où par parce peut peuvent
        plus plusieurs pour pourquoi puis puisqu' qu' quand que quel quelle quelles quels qui s' sa se selon sera ses
        si soit sont sous suis sur t' ta te tes toujours tous tout toute toutes très tu un une vos votre vous y a
    """,
    "es": """
        a además ahora al algo algunas algunos ante antes aquí así aunque cada como cómo con contra cual cuál cuando
        cuándo de del desde después donde dónde durante e el él ella ellas ellos en entre era es esa ese eso esos esta
        está estaba están estar estas esto estos estoy fue fueron ha había han hacia hasta hay he hemos la las le les
        lo los más me mi mientras mis muy ni nos nosotros nuestra nuestro o otra otras otro otros para pero por porque
        puede pueden que qué quien se sea según ser será si sí sido siendo sigue sino sobre solo son su sus también tan
        te tengo tiene tienen toda todas todo todos tras tu tus u un una unas uno unos usted y ya yo
    """,
    "pt": """
        a à agora ainda além antes ao aos após aqui as às assim até cada com como contra da das de depois desde dessa
        desse desta deste do dos durante e é ela elas ele eles em enquanto entre essa esse esta está estão estava este
        estou eu foi foram há isso isto já lhe mais mas me mesmo meu meus minha muito na nas nem nesta neste no nos nós
        nossa nosso num numa o onde os ou outra outras outro outros para pela pelas pelo pelos pode podem por porque
        pra qual quando que quem se seja sendo ser será seu seus sido só sobre sua suas também tem têm tenho ter tinha
        toda todas todo todos um uma você vocês
    """,
    "it": """
        a abbiamo ad agli ai al all' alla alle allo altri altro anche ancora c' che chi ci ciò come con contro cui d'
        da dagli dai dal dall' dalla dalle degli dei del dell' della delle dello di dopo dove durante e è ed era essere
        fra già gli ha hanno ho i il in io l' la le lei lo loro lui ma me mentre mi mia mio molto ne negli nei nel
        nell' nella nelle nello noi nostra nostro o ogni per perché però più poi può qual quale quali quando quell'
        quella quello quest' questa queste questi questo sarà se sempre si sia siamo sono stata su sua sue sugli sui
        sul sull' sulla sulle suo suoi ti tra tutte tutti tutto un un' una uno vi voi
    """,
    "nl": """
        aan al alle als ben bij daar dan dat de deze die dit door dus een en er haar had heb hebben heeft hem het hier
        hij hoe hun ik in is je jij jullie kan kunnen maar me meer met mij mijn moet moeten na naar nog nu of om omdat
        onder ons onze ook op over sinds te tegen tijdens toch toen tot tussen u uit uw van veel volgens voor waar
        waarom wanneer waren was wat we wel welke werd werden wie wij wil worden wordt zal ze zich zij zijn zo zou
        zullen
    """,
    "pl": """
        a aby albo ale ani bardzo będą będzie bo by być był była było były co czy dla do gdy gdzie go i ich jak jako
        jednak jego jej jeśli jest jestem jeszcze już kiedy która które którego której który których którym lub ma mają
        mam mi między mnie moja moje mój może można na nad nam nas o od oraz po pod podczas ponad przed przez przy
        również są się swoje ta tak także te tego tej ten też to tu tych tylko tym u w we według więc z za ze że żeby
    """,
    "ru": """
        а более будет будут бы был была были было быть в вам вас ваш во вот все всё всех вы где да даже для до его ее
        её если есть еще ещё же за и из из-за или им их к как какие какой ко когда которая которого которое которой
        которые который которых кто ли между меня мне может можно мой моя мы на над нам нас наш но о об однако около он
        она они оно от очень перед по под пока после почему при про с свои своих свой себя со так также там тем то того
        тоже только том у уже чем через что чтобы эта эти этих это этого этой этом этот я
    """,
    "tr": """
        acaba ama ancak arasında artık bana bazı ben beni benim bile bir biz bu buna bunu bunun çok çünkü da daha de
        dedi diye en fakat gibi göre hangi hem her hiç için ile ilgili ise kadar kendi ki mı mi mu mü nasıl ne
        nedeniyle o olan olarak oldu olduğu olduğunu olup ona onu onun önce rağmen sadece sen siz sonra şu tarafından
        tüm üzere üzerine var ve veya ya yani yine
    """,
    "ar": """
        و ب ف ك أن إن ان أنه إنه أنها أو او أي إذا اذا إلى الى إلا التي الذي الذين أمام أنا أيضا أيضاً بأن بعد بعض بل
        به بها بين تلك تم ثم جدا جداً حتى حول حيث خلال ذلك ضد على عليه عن عند عندما في فيه فيها قال قالت قبل قد كان
        كانت كل كما كيف لأن لدى لقد لكن لم لن له لها لي ما ماذا مع من منذ نحن هذا هذه هل هم هناك هو هي وأن وفي وقال
        وقالت وقد وكان ولا ولكن ولم وما ومن وهو وهي يا يكون يمكن
    """,
    "hi": """
        अपना अपनी अपने अब आप इन इस इसके इसमें इसे उन उनकी उनके उन्हें उन्होंने उस उसके उसे एक एवं और कब करता करते करना
        करने कहा का कि किया किसी की कुछ के कैसे को कोई क्या क्यों गई गए गया जब जा जाता जिस जो तक तथा तो था थी थे दिया
        द्वारा ने पर फिर बहुत बाद भी मुझे में मेरा मेरी मेरे मैं मैंने यह या ये रहा रही रहे लिए लेकिन वह वे सकता सकते
        साथ से हम ही हुआ हुई हुए हूं हूँ है हैं हो होता होने
    """,
    "zh": """
        的 了 是 在 和 与 與 及 或 也 都 就 还 還 又 而 但 把 被 将 將 从 從 吗 嗎 呢 吧 啊 呀 我 你 您 他 她 它 这 這
        那 很 已 请 請 我们 我們 你们 他们 他們 这个 這個 这些 这种 那个 一个 一個 一种 一些 以及 或者 而且 但是 因为
        因為 所以 如果 虽然 由于 对于 关于 通过 为了 正在 已经 已經 可以 没有 沒有 什么 什麼 怎么 怎麼 为什么 如何 是否
        还是 就是 不是 其中 本文 进行 進行 表示
    """,
    "ja": """
        の に は を が と で も へ や か な て た だ し ね よ から まで より など には では とは での への との にも
        でも です ます でした ました ません ない いる ある する した して され された される れる として について
        による によると により によって という ため こと もの この その あの これ それ また しかし ので のに けど
        ください ている ていた ており である ですが ますか
    """,
    "ko": """
        그 그것 그래서 그러나 그리고 너무 대한 대해 더 등 따라 따르면 때문에 또 또는 및 수 우리 위한 위해 이 이것 이번
        있는 있다 있습니다 저 정말 제 좀 통해 하지만 한 함께 것 것으로
    """,
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}

# A phrase may start with one of these, but not end with it.
_NEGATORS = {
    "de": "kein keine keinen nicht ohne",
    "fr": "pas sans",
    "es": "no sin",
    "pt": "não sem",
    "it": "non senza",
    "nl": "geen niet zonder",
    "pl": "bez nie",
    "ru": "без не нет",
    "ar": "لا غير بدون",
}
NEGATORS = {language: frozenset(words.split()) for language, words in _NEGATORS.items()}
