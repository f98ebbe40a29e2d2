// What bench/java/Rhino.java runs. It sets `rounds`, and prints the last statement's value.
var seed = 1;

function random(limit) { return (seed = seed * 16807 % 2147483647) % limit; }

function word() { return random(3000).toString(36) + 'aeiou'.charAt(random(5)); }

function insert(tree, key) {
    if (!tree) return { key: key, left: null, right: null };
    if (key < tree.key) tree.left = insert(tree.left, key);
    else if (key > tree.key) tree.right = insert(tree.right, key);
    return tree;
}

function walk(tree, visit) {
    if (tree) { walk(tree.left, visit); visit(tree.key); walk(tree.right, visit); }
}

function round(checksum) {
    var words = [], counts = {}, tree = null, rows = [];
    while (words.length < 2000) words.push(word());
    words.join(' ').replace(/[aeiou]\b/g, '').split(' ').forEach(function (w) {
        counts['w' + w] = (counts['w' + w] || 0) + 1;
        tree = insert(tree, w);
    });
    walk(tree, function (w) { rows.push({ word: w, count: counts['w' + w] }); });
    rows.sort(function (a, b) { return b.count - a.count; });
    return JSON.parse(JSON.stringify(rows)).reduce(function (sum, row) {
        return (sum * 31 + row.count + row.word.charCodeAt(0)) % 1000000007;
    }, checksum);
}

var checksum = 0;
for (var i = 0; i < rounds; i++) checksum = round(checksum);
'checksum ' + checksum;
