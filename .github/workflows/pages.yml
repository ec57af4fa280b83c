# Publishes a tagged version. The branch `site` keeps every version, so that old recipes can still be verified.
name: Pages

on:
  push:
    tags: ["v*"]

concurrency: pages

permissions:
  contents: write
  pages: write
  id-token: write

jobs:
  publish:
    runs-on: ubuntu-24.04
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20.20.2
      - run: rustup default 1.96.0 && rustup component add clippy rustfmt
      - run: npm test
      - name: Fetch the versions so far
        run: |
          if [ -n "$(git ls-remote --heads origin site)" ]; then
            git fetch origin site:site
            git worktree add ../site site
          else
            git worktree add --orphan -b site ../site
          fi
      - run: npm run release -- ../site
      - name: Keep this one
        working-directory: ../site
        run: |
          git add .
          git diff --cached --quiet ||
            git -c user.name=Release -c user.email=release@invalid commit -m "Publish $GITHUB_REF_NAME"
          git push origin site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: ../site
      - id: deploy
        uses: actions/deploy-pages@v4
