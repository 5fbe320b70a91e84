// node chromium.cjs FOLDER: plays FOLDER/job.json on the export in FOLDER/export, and saves what it shows.
const fs = require('fs');
const path = require('path');
const { chromium } = require('playwright-core');

const folder = process.argv[2];
const job = JSON.parse(fs.readFileSync(path.join(folder, 'job.json')));
const results = [];

function fileAt(url) {
    const name = new URL(url).pathname.slice(1);
    if (name.startsWith('node_modules/')) return path.join(process.env.NODE_PATH, '..', name);
    return path.join(name.startsWith('three') ? __dirname : path.join(folder, 'export'), name);
}

async function capture(page, result) {
    // Two frames, since the first may have been under way.
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await page.screenshot({ path: path.join(folder, `${results.length}.png`) });
    results.push(result);
}

async function playSteps(page) {
    for (const { page: name, sliders = {}, mouse = [], key, until } of job.steps) {
        if (name) await page.goto(`http://localhost/${name}`);
        await page.waitForSelector('canvas');
        if (until) await page.waitForFunction(until);
        for (const [label, value] of Object.entries(sliders)) {
            await page.locator('label').filter({ hasText: RegExp(`^${label}`) }).locator('input').fill(`${value}`);
        }
        for (const move of mouse) await (Array.isArray(move) ? page.mouse.move(...move) : page.mouse[move]());
        if (key) await page.keyboard.press(key);
        await capture(page, { pointed: await page.evaluate(() => document.getElementById('pointed')?.value) });
    }
}

/** Runs a module of the tests, whose `play` calls `save` for each result. */
async function playScript(page, browser) {
    const session = await browser.newBrowserCDPSession();
    await page.exposeFunction('save', ({ picture, ...result }) => {
        if (picture) fs.writeFileSync(path.join(folder, `${results.length}.png`), picture.split(',')[1], 'base64');
        results.push(result);
    });
    await page.exposeFunction('cpuSeconds', async () => {
        const { processInfo } = await session.send('SystemInfo.getProcessInfo');
        return processInfo.filter(({ type }) => type === 'renderer').reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    });
    await page.goto('http://localhost/three.html');
    await page.evaluate(async (given) => (await import(`./three_${given.script}.js`)).play(given), job);
}

async function main() {
    const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--js-flags=--expose-gc'];
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
    const page = await browser.newPage({ viewport: { width: job.size[0], height: job.size[1] } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    // No request leaves the browser.
    await page.route('**', (route) => route.fulfill({ path: fileAt(route.request().url()) }));
    try {
        await (job.steps ? playSteps(page) : playScript(page, browser));
    } catch (error) {
        errors.push(error.stack);
    }
    await browser.close();
    fs.writeFileSync(path.join(folder, 'results.json'), JSON.stringify(results));
    console.log(errors.join('\n'));
    process.exit(errors.length ? 1 : 0);
}

main();
