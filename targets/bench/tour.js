// A tour of the language and its library, so that samples land all over the engine.
// Duktape runs it, which takes ECMAScript 5 and some later additions.
var words = 'frame stack return address leaf caller signal table rule register'.split(' ');
var text = words.join(' ') + ' 0x7ffe 12.5 été <b>&</b>';
var record = {name: 'main', depth: 3, sizes: [16, 32.5, -1e21], inner: {live: true, link: null}};

// Calls every method of an object. A method that refuses these arguments exercises the error path.
function callAll(owner, makeSelf, args) {
    Object.getOwnPropertyNames(owner).forEach(function (name) {
        var method = Object.getOwnPropertyDescriptor(owner, name);
        try {
            if (method.get)
                method.get.call(makeSelf());
            else if (typeof method.value === 'function' && name !== 'random')
                method.value.apply(makeSelf(), args);
        } catch (error) {
            String(error);
        }
    });
}

function language(n) {
    var out = [], key, i = 0;
    outer: for (key in record) {
        switch (typeof record[key]) {
        case 'number': out.push(record[key] << 2 | n >>> 1, record[key] % 2, -n, ~n); break;
        case 'string': out[out.length] = key + ':' + n; continue outer;
        default: out.unshift(key in record, record[key] instanceof Array, n == '1', key < 'm');
        }
    }
    do { i += 2 ** 1; } while (i < 4 && !(i === n) || void 0);
    with ({get size() { return arguments.length; }, set size(v) { i = v; }}) { size = size + 1; }
    try { null.x; } catch (error) { out.push(error.stack); } finally { delete out[0]; }
    return (function () { 'use strict'; return [this, /a[^b-d]+?(?=e)|\d{2,}\b/gi, out]; })();
}

function objects(n) {
    function Frame(size) { this.size = size; }
    Frame.prototype.valueOf = function () { return this.size; };
    var frame = new Frame(n), handler = {
        get: function (target, key) { return target[key]; },
        set: function (target, key, value) { target[key] = value; return true; },
        has: function () { return true; },
        deleteProperty: function () { return true; },
        ownKeys: function () { return ['size']; }
    }, proxy = new Proxy(frame, handler);
    proxy.next = frame + 1;
    delete proxy.next;
    frame[Symbol('tag')] = 'size' in proxy && Object.keys(proxy);
    Duktape.fin(frame, function () {});
    callAll(Object, function () { return Object; }, [{a: 1, b: [2]}, 'a', {value: 2}]);
    callAll(Reflect, function () { return Reflect; }, [{a: 1}, 'a', {value: 2}]);
    callAll(Object.prototype, function () { return new Frame(1); }, ['size', Frame]);
    return new (Frame.bind(null, 2))();
}

function collections(n) {
    var list = function () { return [5, 'b', 3.5, n, 1]; };
    callAll(Array.prototype, list, [1, 2]);
    ['map', 'filter', 'some', 'every', 'reduce', 'reduceRight', 'sort'].forEach(function (name) {
        list()[name](function (a, b) { return a > b ? 1 : -1; });
    });
    callAll(DataView.prototype, function () { return new DataView(new ArrayBuffer(16)); }, [n, 7]);
    new Float64Array(new Uint8Array([1, 2, 3, n]).subarray(1)).set([1.5]);
    return Buffer.concat([new Buffer(text), new Buffer(4).fill(n)]).slice(2).toString();
}

function strings(n) {
    callAll(String.prototype, function () { return text.slice(n, 24); }, ['a', 3]);
    text.replace(/(\w+) (r\w*)/g, function (all, a, b) { return b + a; }).split(/\s+/, 4);
    text.match(new RegExp('^(?:[a-f]|\\S)+\\s(.{2,5}?)\\1*', 'im'));
    decodeURIComponent(encodeURIComponent(text)) + unescape(escape(text));
    new TextDecoder().decode(new TextEncoder().encode(text));
    return Duktape.dec('base64', Duktape.enc('base64', Duktape.enc('hex', text)));
}

function numbers(n) {
    callAll(Math, function () { return Math; }, [n + 0.3, 2]);
    callAll(Number.prototype, function () { return 1234.5678 + n; }, [7]);
    callAll(Date.prototype, function () { return new Date(1e12 + n); }, [4, 5]);
    return parseFloat('1.5e' + n) + parseInt('ff', 16) + Date.parse('2001-02-03T04:05:06Z');
}

function formats() {
    JSON.parse(JSON.stringify(record, null, 1), function (key, value) { return value; });
    Duktape.dec('jx', Duktape.enc('jx', [record, undefined, NaN, text]));
    return CBOR.decode(CBOR.encode(record));
}

function others(n) {
    callAll(Buffer.prototype, function () { return new Buffer('0123456789abcdef'); }, [n, 2, 4]);
    callAll(RegExp.prototype, function () { return /(a|\u00e9)[\w\-]*$/im; }, [text]);
    callAll(Function.prototype, function () { return Math.max; }, [null, [n, 2]]);
    callAll(Error.prototype, function () { return new RangeError(text); }, []);
    callAll(Symbol, function () { return Symbol; }, ['tag']);
    callAll(Boolean.prototype, function () { return new Boolean(n); }, []);
    callAll(Date, function () { return Date; }, [2001, n, 3]);
    callAll(String, function () { return String; }, [0xe9, 0x41]);
    return [Duktape.info(record), Duktape.act(-1), Duktape.compact({a: n}), Duktape.gc()];
}

function coroutines(n) {
    var thread = new Duktape.Thread(function (value) {
        for (;;)
            value = Duktape.Thread.yield(value + 1);
    });
    return Duktape.Thread.resume(thread, Duktape.Thread.resume(thread, n));
}

function hooks(n) {
    var callable = new Proxy(function () {}, {
        apply: function (target, self, args) { return args.length; },
        construct: function () { return {size: n}; }
    }), boxed = {};
    boxed[Symbol.toPrimitive] = function (hint) { return hint.length; };
    boxed[Symbol.hasInstance] = function () { return true; };
    boxed[Symbol.toStringTag] = 'Boxed';
    Object.defineProperties(boxed, {depth: {get: callable, enumerable: true}, toJSON: {value: callable}});
    return [callable(n), new callable(), boxed * 2, boxed <= text, record instanceof boxed,
            Object.prototype.toString.call(boxed), JSON.stringify([boxed], ['depth'], '\t'),
            Reflect.construct(Array, [n]), Reflect.apply(Math.hypot, null, [n, 2])];
}

function unusualValues(n) {
    var sparse = [1, , 3], plain = Uint8Array.allocPlain('stack'), pointer = Duktape.Pointer(null);
    sparse[1000 + n] = n;
    Object.freeze(sparse).hasOwnProperty(n);
    (function (a, b) { arguments[0] = b; delete arguments[1]; return arguments[n]; })(1, 2);
    plain[n] = plain[0] + plain.length;
    return [Object(plain).buffer.slice(1), String(pointer), Object.keys(text.slice(0, n)),
            Duktape.enc('jc', [plain, pointer, sparse.length, -Infinity, Math.max]),
            Duktape.dec('jx', '{a:|6869|,b:(null),c:"\\U00000041",d:-Infinity}'),
            CBOR.decode(CBOR.encode([plain, -n, 1e-9, 2 ** 40, 'été', undefined]))];
}

function syntaxErrors(n) {
    var sources = ['a: a: ;', '"use strict"; 010', '/(?:a/', '({get: 1, [n]: 2,', 'x = "\\u{41}',
                   'for (const k in 1) break b', '0b11 + 0o7 + 1e', 'new.target = 1', '/[z-a]/'];
    sources.slice(3 * n, 3 * n + 3).forEach(function (source) {
        try { eval(source); } catch (error) { String(error.lineNumber); }
    });
}

for (var turn = 0; turn < 3; turn++) {
    language(turn);
    objects(turn);
    collections(turn);
    strings(turn);
    numbers(turn);
    formats();
    others(turn);
    coroutines(turn);
    hooks(turn);
    unusualValues(turn);
    syntaxErrors(turn);
}
eval('var sum = 0; for (var i = 0; i < 3; i++) sum += i');
new Function('a', 'b', 'return a ? [b, {b: b}] : typeof b')(1, text);
