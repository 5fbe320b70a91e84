// node chromium.cjs FOLDER: plays FOLDER/job.json on the export in FOLDER/export, and saves what it shows.
const fs = require('fs');
const path = require('path');
const { chromium } = require('playwright-core');

const folder = process.argv[2];
const job = JSON.parse(fs.readFileSync(path.join(folder, 'job.json')));

function fileAt(url) {
    const [, name] = new URL(url).pathname.split(/^\/(.*)/);
    if (name.startsWith('node_modules/')) return path.join(process.env.NODE_PATH, '..', name);
    return path.join(name === 'three.html' ? __dirname : path.join(folder, 'export'), name);
}

async function main() {
    const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
    const page = await browser.newPage({ viewport: { width: job.size[0], height: job.size[1] } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    // No request leaves the browser.
    await page.route('**', (route) => route.fulfill({ path: fileAt(route.request().url()) }));
    await page.goto(`http://export.test/${job.shots ? 'three.html' : 'index.html'}`);
    const results = [];
    try {
        for (const [index, shot] of (job.shots ?? []).entries()) {
            const { picture, ...result } = await page.evaluate((given) => window.shoot(...given), [job, shot]);
            fs.writeFileSync(path.join(folder, `${index}.png`), picture.split(',')[1], 'base64');
            results.push(result);
        }
        for (const [index, sliders] of (job.example ?? []).entries()) {
            for (const [label, value] of Object.entries(sliders)) {
                await page.locator('label').filter({ hasText: RegExp(`^${label}`) }).locator('input').fill(`${value}`);
            }
            await page.waitForSelector('input');
            await page.mouse.move(job.size[0] / 2, job.size[1] / 2);
            await page.screenshot({ path: path.join(folder, `${index}.png`) });
            results.push({ pointed: await page.locator('#pointed').textContent() });
        }
    } catch (error) {
        errors.push(error.stack);
    }
    await browser.close();
    fs.writeFileSync(path.join(folder, 'results.json'), JSON.stringify(results));
    console.log(errors.join('\n'));
    process.exit(errors.length ? 1 : 0);
}

main();
