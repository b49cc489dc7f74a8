import { app, BrowserWindow } from 'electron';

app.on('window-all-closed', () => app.quit());

app.whenReady().then(() => {
  // The sandbox and context isolation stay on, as Electron sets them. The renderer needs no preload script.
  const window = new BrowserWindow({
    width: 640,
    height: 360,
    useContentSize: true,
    autoHideMenuBar: true,
    backgroundColor: '#1b2230',
  });
  return window.loadFile('index.html');
});
